/* Semidominators as Lengauer and Tarjan find them, then each dominator as a nearest common ancestor
 * (Semi-NCA). Plain Semi-NCA climbs the tree a step at a time, which is quadratic on a linked list whose
 * items also sit in an array. Here each node has a second, longer pointer, laid out as in a skew-binary list,
 * so a climb is logarithmic. */
#include "graph/dominators.h"

enum { REPORT_EVERY = 1 << 16 };

static bool is_dead_entry(const Graph *graph, Object holder, RefId at)
{
    return !graph_reachable(graph, holder) || !graph_reachable(graph, heap_partner(graph->heap, at));
}

static bool counts(const Graph *graph, Object holder, RefId at)
{
    Ref ref = graph->refs.items[at];
    return !(ref & REF_NO_DOMINATOR) && !((ref & REF_JOINT) && is_dead_entry(graph, holder, at));
}

/* Reports progress now and then, and tells whether to go on. */
static bool proceed(Task *task, uint32_t step)
{
    if (step % REPORT_EVERY)
        return true;
    task_advance(task, REPORT_EVERY);
    return !task_cancelled(task);
}

DepthFirst depth_first_search(const Graph *graph, Task *task)
{
    const Adjacency refs = graph->refs;
    size_t slots = (size_t)refs.last_object + 2;
    DepthFirst order = {1, pages_new(uint32_t, slots), pages_new(Object, slots), pages_new(uint32_t, slots),
                        bitset_new(slots)};
    auto_pages Span *stack = pages_new(Span, slots);
    auto_pages Bitset *met = bitset_new(slots);
    auto_pages Bitset *met_again = bitset_new(slots);
    bitset_add(met, refs.last_object);
    size_t depth = 0;
    uint32_t current = 1;
    Span span = adjacency_span(&refs, refs.last_object);
    order.number[refs.last_object] = 1;
    order.object[1] = refs.last_object;
    for (;;) {
        if (span.begin == span.end) {
            if (depth == 0)
                break;
            span = stack[--depth];
            current = order.parent[current];
            continue;
        }
        RefId at = span.begin++;
        if (G_UNLIKELY(refs.items[at] & (REF_NO_DOMINATOR | REF_JOINT)) &&
            !counts(graph, order.object[current], at))
            continue;
        Object target = adjacency_object(&refs, refs.items[at]);
        if (!bitset_claim(met, target)) {
            bitset_add(met_again, target);
            continue;
        }
        order.number[target] = ++order.count;
        order.object[order.count] = target;
        order.parent[order.count] = current;
        current = order.count;
        stack[depth++] = span;
        span = adjacency_span(&refs, target);
        if (!proceed(task, current))
            break;
    }
    BITSET_FOREACH(object, met_again, slots)
        bitset_add(order.shared, order.number[object]);
    return order;
}

void depth_first_clear(DepthFirst *order)
{
    g_clear_pointer(&order->number, pages_free);
    g_clear_pointer(&order->object, pages_free);
    g_clear_pointer(&order->parent, pages_free);
    g_clear_pointer(&order->shared, pages_free);
}

/* The three passes use the same memory for different things. */
typedef union {
    struct {
        uint32_t ancestor; /* a shortcut up the search tree */
        uint32_t least;    /* the least semidominator between this node and that ancestor */
    };
    struct {
        uint32_t jump; /* a shortcut up the dominator tree */
        uint32_t depth;
    };
    uint64_t retained;
} Node;

/* The least semidominator on the way from `start` up to the first node numbered `limit` or less. Halves the
 * path as it goes, which needs no stack. */
static uint32_t least_above(Node *nodes, uint32_t start, uint32_t limit)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t at = start; at > limit; at = nodes[at].ancestor) {
        Node *node = &nodes[at];
        if (node->ancestor > limit) {
            node->least = MIN(node->least, nodes[node->ancestor].least);
            node->ancestor = nodes[node->ancestor].ancestor;
        }
        least = MIN(least, node->least);
    }
    return least;
}

static bool entry_counts(const Graph *graph, Object holder, Object target)
{
    for (RefId at = 0; (at = heap_find_ref(graph->heap, holder, target, at)) != NO_REF; at++)
        if (counts(graph, holder, at))
            return true;
    return false;
}

static uint32_t semidominator(const Graph *graph, const DepthFirst *order, Node *nodes, uint32_t number)
{
    const Adjacency *retainers = &graph->retainers;
    uint32_t least = order->parent[number];
    Span span = adjacency_span(retainers, order->object[number]);
    for (RefId at = span.begin; at < span.end && least > 1; at++) {
        Ref ref = retainers->items[at];
        /* A hidden class or a shared string has millions of retainers. */
        if (span.end - at > 32) {
            __builtin_prefetch(&nodes[order->number[adjacency_object(retainers, retainers->items[at + 32])]]);
            uint32_t soon = order->number[adjacency_object(retainers, retainers->items[at + 16])];
            __builtin_prefetch(&nodes[nodes[soon].ancestor]);
        }
        Object holder = adjacency_object(retainers, ref);
        uint32_t from = order->number[holder];
        if ((ref & REF_NO_DOMINATOR) || from == 0 || from == number ||
            ((ref & REF_JOINT) && !entry_counts(graph, holder, order->object[number])))
            continue;
        uint32_t candidate = from < number ? from : least_above(nodes, from, number);
        least = MIN(least, candidate);
    }
    return least;
}

/* The lists of retainers lie in the order of the objects, not of their numbers, so they are asked for early.
 */
PREFETCHER void prefetch_retainers(const Graph *graph, const DepthFirst *order, uint32_t number)
{
    enum { SOON = 32, LATER = 64 };
    if (number > LATER && bitset_has(order->shared, number - LATER))
        __builtin_prefetch(&graph->retainers.first[order->object[number - LATER]]);
    if (number > LATER && bitset_has(order->shared, number - SOON))
        __builtin_prefetch(
            &graph->retainers.items[adjacency_span(&graph->retainers, order->object[number - SOON]).begin]);
}

/* Replaces each node's parent by its dominator. A node that was met only once has its parent for both. */
static void find_dominators(const Graph *graph, DepthFirst *order, Node *nodes, Task *task)
{
    auto_pages uint32_t *semidominators = pages_new(uint32_t, order->count);
    uint32_t *up = order->parent, *top = semidominators;
    for (uint32_t number = order->count; number > 1; number--) {
        if (!proceed(task, number))
            return;
        prefetch_retainers(graph, order, number);
        uint32_t least = bitset_has(order->shared, number)
                             ? (*top++ = semidominator(graph, order, nodes, number))
                             : up[number];
        nodes[number] = (Node){.ancestor = up[number], .least = least};
    }
    nodes[1] = (Node){.jump = 1, .depth = 0};
    for (uint32_t number = 2; number <= order->count; number++) {
        uint32_t dominator = up[number], least = bitset_has(order->shared, number) ? *--top : dominator;
        while (dominator > least)
            dominator = nodes[dominator].jump >= least ? nodes[dominator].jump : up[dominator];
        up[number] = dominator;
        Node above = nodes[dominator], beyond = nodes[above.jump];
        bool equal_jumps = above.depth - beyond.depth == beyond.depth - nodes[beyond.jump].depth;
        nodes[number] = (Node){.jump = equal_jumps ? beyond.jump : dominator, .depth = above.depth + 1};
    }
}

/* From numbers back to objects. Each pass frees or reuses a column, which keeps the peak of memory down. */
static void sum_shallow(Graph *graph, DepthFirst *order, Node *nodes, Store *store)
{
    size_t slots = (size_t)graph->heap->count + 1;
    for (uint32_t number = 0; number <= order->count; number++)
        nodes[number].retained = number ? heap_shallow(graph->heap, order->object[number]) : 0;
    for (uint32_t number = order->count; number > 1; number--) {
        nodes[order->parent[number]].retained += nodes[number].retained;
        order->parent[number] = order->object[order->parent[number]];
    }
    g_clear_pointer(&order->object, pages_free);
    order->parent[0] = order->parent[1] = NO_OBJECT;
    uint64_t *retained = pages_new(uint64_t, slots);
    Object *dominator = g_steal_pointer(&order->number);
    for (size_t object = 0; object < slots; object++) {
        retained[object] = nodes[dominator[object]].retained;
        dominator[object] = order->parent[dominator[object]];
    }
    graph->dominator = store_put(store, "dominator", dominator, slots * sizeof *dominator);
    graph->retained = store_put(store, "retained", retained, slots * sizeof *retained);
}

/* Few objects have native bytes beneath them, so only those are visited and kept. */
static void sum_native(Graph *graph, const DepthFirst *order, Store *store)
{
    const SparseSizes own = graph->heap->native;
    auto_pages Bitset *involved = bitset_new(order->count + 1);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Keyed));
    for (size_t i = 0; i < own.count; i++)
        for (uint32_t at = order->number[MIN(own.items[i].object, graph->heap->count)];
             at && bitset_claim(involved, at); at = order->parent[at])
            continue;
    BITSET_FOREACH(number, involved, order->count + 1) {
        Keyed item = {number, 0};
        g_array_append_val(found, item);
    }
    Keyed *numbers = (Keyed *)(void *)found->data;
    auto_pages uint64_t *sums = pages_new(uint64_t, found->len);
    for (uint32_t i = found->len; i-- > 0;) {
        Object object = order->object[numbers[i].key];
        sums[i] += sparse_size(own, object);
        if (i > 0)
            sums[keyed_lower_bound(numbers, i, order->parent[numbers[i].key])] += sums[i];
        numbers[i] = (Keyed){object, i};
    }
    sort_keyed(numbers, found->len);
    SparseSize *sizes = pages_new(SparseSize, found->len);
    for (size_t i = 0; i < found->len; i++)
        sizes[i] = (SparseSize){numbers[i].key, sums[numbers[i].item]};
    graph->retained_native = (SparseSizes){sizes, found->len};
    store_put(store, "retained-native", sizes, found->len * sizeof *sizes);
}

void dominators_build(Graph *graph, DepthFirst *order, Store *store, Task *task)
{
    auto_pages Node *nodes = pages_new(Node, order->count + 1);
    find_dominators(graph, order, nodes, task);
    if (task_cancelled(task))
        return;
    sum_native(graph, order, store);
    sum_shallow(graph, order, nodes, store);
}
