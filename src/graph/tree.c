#include "graph/tree.h"

Bitset *tree_beneath(const Heap *heap, const Object *parent, const Bitset *seeds)
{
    size_t slots = (size_t)heap->count + 1;
    Bitset *inside = bitset_new(slots);
    auto_pages Bitset *known = bitset_new(slots);
    memcpy(inside, seeds, bitset_words(heap->count) * sizeof(Bitset));
    memcpy(known, seeds, bitset_words(heap->count) * sizeof(Bitset));
    for (Object object = 0; object < heap->count; object++) {
        Object top = object;
        while (top < slots && bitset_claim(known, top))
            top = parent[top];
        if (top >= slots || !bitset_has(inside, top))
            continue;
        for (Object at = object; at < slots && bitset_claim(inside, at);)
            at = parent[at];
    }
    return inside;
}

void tree_add_ancestors(const Heap *heap, const Object *parent, Bitset *set)
{
    BITSET_FOREACH(member, set, heap->count)
        for (Object at = parent[member]; at < heap->count && bitset_claim(set, at);)
            at = parent[at];
}

/* Lists the nodes, or with NULL all that have a parent, so that each comes after all its children. Leaves
 * each one's subtree size in `size`. */
static uint32_t order_bottom_up(const Graph *graph, const Object *parent, const Bitset *nodes, uint32_t *size,
                                Object *order)
{
    Object root = graph->heap->count;
    auto_pages uint32_t *waiting = pages_new_in(graph->scratch, uint32_t, root + 1);
    for (Object node = 0; node < root; node++)
        if ((!nodes || bitset_has(nodes, node)) && parent[node] < root)
            waiting[parent[node]]++;
    uint32_t count = 0;
    /* Children mostly have higher numbers than their parents, so this seldom has to climb. */
    for (Object next = root; next-- > 0;) {
        if (nodes && !bitset_has(nodes, next))
            continue;
        for (Object node = next; node >= next && node < root && waiting[node] == 0 && parent[node] <= root;
             node = parent[node]) {
            order[count++] = node;
            size[parent[node]] += ++size[node];
            waiting[parent[node]]--;
        }
    }
    return count;
}

typedef struct {
    const Heap *heap;
    const Object *object;
    const Bitset *members;
    uint64_t *bytes;
} Weighing;

static void weigh_range(void *context, size_t begin, size_t end)
{
    const Weighing *job = context;
    for (size_t at = begin; at < end; at++)
        if (!job->members || bitset_has(job->members, job->object[at]))
            job->bytes[at + 1] = heap_shallow(job->heap, job->object[at]);
}

static void weigh(const Graph *graph, const Object *object, uint32_t count, const Bitset *members,
                  Store *store, Task *task)
{
    const Heap *heap = graph->heap;
    uint64_t *bytes = pages_new_in(graph->scratch, uint64_t, count + 1);
    task_for(task, count, 1 << 16, weigh_range, &(Weighing){heap, object, members, bytes});
    for (uint32_t at = 0; at < count; at++)
        bytes[at + 1] += bytes[at];
    store_put(store, "tree.bytes", bytes, ((size_t)count + 1) * sizeof *bytes);
    if (members) {
        uint32_t *before = pages_new_in(graph->scratch, uint32_t, count + 1);
        for (uint32_t at = 0; at < count; at++)
            before[at + 1] = before[at] + bitset_has(members, object[at]);
        store_put(store, "tree.members", before, ((size_t)count + 1) * sizeof *before);
    }

    auto_pages Bitset *has_native = bitset_new(heap->count + 1);
    for (size_t i = 0; i < heap->native.count; i++)
        bitset_add(has_native, MIN(heap->native.items[i].object, heap->count));
    SparseSize *native = pages_new(SparseSize, heap->native.count);
    size_t natives = 0;
    for (uint64_t at = 0, total = 0; at < count && natives < heap->native.count; at++)
        if (bitset_has(has_native, object[at]) && (!members || bitset_has(members, object[at])))
            native[natives++] = (SparseSize){at, total += heap_native(heap, object[at])};
    store_put(store, "tree.native", native, natives * sizeof *native);
}

void tree_build(Tree *tree, const Graph *graph, const Object *parent, const Bitset *members, Store *store,
                Task *task)
{
    const Heap *heap = graph->heap;
    Object root = heap->count;
    auto_pages Bitset *nodes = members ? bitset_new(root) : NULL;
    if (members) {
        BITSET_FOREACH(member, members, root)
            if (parent[member] <= root)
                bitset_add(nodes, member);
        tree_add_ancestors(heap, parent, nodes);
    }

    /* Once a node is placed, its size gives way to the position of its next child, and in the end to its own
     * end. */
    auto_pages uint32_t *size = pages_new_in(graph->scratch, uint32_t, root + 1);
    auto_pages Object *order = pages_new_in(graph->scratch, Object, root);
    uint32_t count = order_bottom_up(graph, parent, nodes, size, order) + 1;
    Object *object = pages_new_in(graph->scratch, Object, count);
    object[0] = root;
    size[root] = 1;
    for (uint32_t i = count - 1; i-- > 0;) {
        Object node = order[i];
        uint32_t position = MIN(size[parent[node]], count - 1);
        object[position] = node;
        size[parent[node]] += size[node];
        size[node] = position + 1;
    }
    g_clear_pointer(&order, pages_free);
    store_put(store, "tree.object", object, count * sizeof *object);
    uint32_t *end = pages_new_in(graph->scratch, uint32_t, count);
    for (uint32_t at = 0; at < count; at++)
        end[at] = size[object[at]];
    g_clear_pointer(&size, pages_free);
    store_put(store, "tree.end", end, count * sizeof *end);
    weigh(graph, object, count, members, store, task);
    tree_attach(tree, store);
}

bool tree_attach(Tree *tree, const Store *store)
{
    size_t count;
    tree->object = store_items(store, "tree.object", sizeof(Object), &count);
    tree->count = (uint32_t)count;
    tree->end = store_exactly(store, "tree.end", sizeof(uint32_t), count);
    tree->bytes_before = store_exactly(store, "tree.bytes", sizeof(uint64_t), count + 1);
    tree->members_before = store_exactly(store, "tree.members", sizeof(uint32_t), count + 1);
    tree->native_before = store_items(store, "tree.native", sizeof(SparseSize), &tree->native_count);
    return count > 0 && tree->end && tree->bytes_before;
}

static uint64_t native_before(const Tree *tree, uint32_t position)
{
    size_t low = 0, high = tree->native_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tree->native_before[middle].object < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? tree->native_before[low - 1].bytes : 0;
}

Mass tree_mass(const Tree *tree, uint32_t begin, uint32_t end)
{
    return (Mass){tree->members_before ? tree->members_before[end] - tree->members_before[begin]
                                       : end - begin,
                  tree->bytes_before[end] - tree->bytes_before[begin],
                  tree->native_count ? native_before(tree, end) - native_before(tree, begin) : 0};
}

uint32_t tree_position(const Tree *tree, Object object)
{
    uint32_t position = 0;
    while (position < tree->count && tree->object[position] != object)
        position++;
    return position;
}
