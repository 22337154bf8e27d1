/* The rules by which Chrome DevTools turns the file's graph into the one that it shows. */
#include "formats/snapshot/v8.h"

#define MANY_OWNERS UINT32_MAX

static void spread_state(const Load *load, Node *stack, uint8_t from, uint8_t to)
{
    size_t depth = 0;
    for (Node node = 0; node < load->node_count; node++)
        if (load->detachedness[node] == from)
            stack[depth++] = node;
    while (depth > 0) {
        Span span = node_edges(load, stack[--depth]);
        for (RefId edge = span.begin; edge < span.end; edge++) {
            Node target = edge_node(load, edge);
            if (edge_type(load, edge) != BY_HIDDEN && edge_type(load, edge) != BY_WEAK &&
                load->types[target] == NODE_NATIVE && load->detachedness[target] == STATE_UNKNOWN) {
                load->detachedness[target] = to;
                stack[depth++] = target;
            }
        }
    }
}

void v8_spread_detachedness(V8 *v8)
{
    Load *load = v8->load;
    if (!load->detachedness) {
        load->detachedness = pages_new(uint8_t, load->node_count + 1);
        return;
    }
    for (Node node = 0; node < load->node_count; node++)
        if (load->types[node] != NODE_NATIVE || load->detachedness[node] > STATE_DETACHED)
            load->detachedness[node] = STATE_UNKNOWN;
    auto_pages Node *stack = pages_new(Node, load->node_count);
    spread_state(load, stack, STATE_ATTACHED, STATE_ATTACHED);
    spread_state(load, stack, STATE_DETACHED, STATE_DETACHED_BY_HOLDER);
}

static bool is_dom_trees(const Load *load, Node node)
{
    return load->types[node] == NODE_SYNTHETIC && node_is_named(load, node, "(Document DOM trees)");
}

static bool has_user_root(const V8 *v8)
{
    Span span = node_edges(v8->load, v8->root);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        Node node = edge_node(v8->load, edge);
        if (v8->load->types[node] != NODE_SYNTHETIC || is_dom_trees(v8->load, node))
            return true;
    }
    return false;
}

typedef struct {
    const Load *load;
    Bitset *movable, *held, *shared;
    Node *owners; /* plus one, of movable nodes */
    Node *stack;  /* a node is pushed when it gets an owner, and again when it gets many */
    size_t depth;
} Ownership;

static inline void offer_owner(Ownership *job, Node target, Node owner)
{
    Node known = job->owners[target];
    if (known == owner || known == MANY_OWNERS)
        return;
    job->owners[target] = known ? MANY_OWNERS : owner;
    job->stack[job->depth++] = target;
}

/* Also finds the nodes that have several holders, in the same pass over the edges. */
static void find_owners(Ownership *job)
{
    const Load *load = job->load;
    for (Node node = 0; node < load->node_count; node++) {
        Span span = node_edges(load, node);
        bool owns = !bitset_has(job->movable, node);
        for (RefId edge = span.begin; edge < span.end; edge++) {
            Node target = edge_node(load, edge);
            if (edge_type(load, edge) == BY_WEAK)
                continue;
            /* Shared if it was held already, without a branch. */
            job->shared[target / 64] |= job->held[target / 64] & UINT64_C(1) << target % 64;
            bitset_add(job->held, target);
            if (owns && bitset_has(job->movable, target))
                offer_owner(job, target, node + 1);
        }
    }
    while (job->depth > 0) {
        Node node = job->stack[--job->depth];
        Span span = node_edges(load, node);
        for (RefId edge = span.begin; edge < span.end; edge++)
            if (edge_type(load, edge) != BY_WEAK && bitset_has(job->movable, edge_node(load, edge)))
                offer_owner(job, edge_node(load, edge), job->owners[node]);
    }
}

/* A backing store, or any other part of the VM that one object alone leads to, counts as part of that object.
 */
void v8_move_sizes(V8 *v8)
{
    const Load *load = v8->load;
    size_t slots = (size_t)load->node_count + 1;
    auto_pages Bitset *movable = bitset_new(slots);
    auto_pages Bitset *held = bitset_new(slots);
    auto_pages Node *owners = pages_new(Node, slots);
    auto_pages Node *stack = pages_new(Node, 2 * slots);
    bool moves = has_user_root(v8);
    for (Node node = 0; node < load->node_count && moves; node++) {
        NodeType type = load->types[node];
        if (type == NODE_HIDDEN || type == NODE_ARRAY ||
            (type == NODE_NATIVE && node_is_named(load, node, "system / ExternalStringData")))
            bitset_add(movable, node);
    }
    find_owners(&(Ownership){load, movable, held, v8->shared, owners, stack});
    if (!moves)
        return;
    v8->moved_sizes = memcpy(pages_new(uint64_t, slots), load->sizes, slots * sizeof(uint64_t));
    BITSET_FOREACH(node, movable, load->node_count) {
        Node owner = owners[node] - 1;
        if (owner < load->node_count && owner != v8->root && load->types[owner] != NODE_SYNTHETIC) {
            v8->moved_sizes[owner] += load->sizes[node];
            v8->moved_sizes[node] = 0;
        }
    }
}

void v8_find_page_objects(V8 *v8)
{
    enum { SOON = 16 };
    const Load *load = v8->load;
    Bitset *owned = v8->page_owned;
    auto_pages Node *queue = pages_new(Node, load->node_count + 2);
    size_t tail = 0;
    Span span = node_edges(load, v8->root);
    for (RefId edge = span.begin; edge < span.end; edge++)
        if ((edge_type(load, edge) == BY_SHORTCUT ||
             (edge_type(load, edge) == BY_ELEMENT && is_dom_trees(load, edge_node(load, edge)))) &&
            bitset_claim(owned, edge_node(load, edge)))
            queue[tail++] = edge_node(load, edge);
    const Adjacency targets = {load->first, load->edges.target, load->node_count, load->edge_count};
    for (size_t head = 0; head < tail; head++) {
        adjacency_prefetch(&targets, queue + head, tail - head, NULL);
        __builtin_prefetch(&load->edges.kind[load->first[queue[MIN(head + SOON, tail - 1)]]]);
        span = node_edges(load, queue[head]);
        for (RefId edge = span.begin; edge < span.end; edge++)
            if (!bitset_has(owned, edge_node(load, edge)) && edge_type(load, edge) != BY_WEAK)
                bitset_add(owned, queue[tail++] = edge_node(load, edge));
    }
}
