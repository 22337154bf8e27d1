#include "analysis/route.h"

#include "query/names.h"

enum { LONG_RUN = 3, KEPT_AT_EACH_END = 60, NEAR = 16, SAME_CLASS_TRIES = 8 };

RefId route_ref(const Paths *paths, Object holder, Object target)
{
    const Graph *graph = paths->graph;
    RefId best = NO_REF;
    unsigned best_rank = 0;
    for (RefId at = 0; (at = heap_find_ref(graph->heap, holder, target, at)) != NO_REF; at++) {
        Ref ref = graph->refs.items[at];
        bool usable = !(ref & REF_NO_PATH) && !(paths->cut && bitset_has(paths->cut, at)) &&
                      (!(ref & REF_JOINT) || paths_cost(paths, heap_partner(graph->heap, at)) != UNREACHABLE);
        if (usable && !(ref & REF_POOR))
            return at;
        if (1U + usable > best_rank) {
            best = at;
            best_rank = 1U + usable;
        }
    }
    return best;
}

const char *route_root_kind(const Paths *paths, Object object)
{
    const Heap *heap = paths->graph->heap;
    return heap_name(heap, heap_root(heap, route_ref(paths, heap->count, object))->kind);
}

/* Climbs from a holder out of any storage, and notes the last storage passed. Storage that is itself a root
 * has no owner but its top. */
static Object leave_storage(const Paths *paths, Object holder, Object *storage)
{
    const Heap *heap = paths->graph->heap;
    for (Object left = heap->count;
         left > 0 && holder < heap->count && heap_role(heap, holder) == ROLE_STORAGE &&
         paths_parent(paths, holder) < heap->count;
         left--)
        holder = paths_parent(paths, *storage = holder);
    return holder;
}

Object route_owner(const Paths *paths, Object holder)
{
    Object storage;
    return leave_storage(paths, holder, &storage);
}

Step route_step_by(const Paths *paths, Object holder, RefId ref, bool raw)
{
    Object storage = holder, owner = raw ? holder : leave_storage(paths, holder, &storage);
    RefId first = owner == holder ? NO_REF : route_ref(paths, owner, storage);
    Hop hop = first == NO_REF ? (Hop){holder, holder, ref, ref} : (Hop){owner, holder, first, ref};
    return (Step){hop, heap_target(paths->graph->heap, ref), 0};
}

Step route_step(const Paths *paths, Object object, bool raw)
{
    Object holder = MIN(paths_parent(paths, object), paths->graph->heap->count);
    Step step = route_step_by(paths, holder, route_ref(paths, holder, object), raw);
    step.target = object;
    return step;
}

static Object owner_of(const Paths *paths, Object object, bool raw)
{
    return raw ? paths_parent(paths, object) : route_owner(paths, paths_parent(paths, object));
}

/* The objects of a path from the bottom up, each with the number left out above it. */
static GArray *climb(const Paths *paths, Object object, bool raw)
{
    const Heap *heap = paths->graph->heap;
    GArray *steps = g_array_new(false, false, sizeof(Step));
    size_t run = 0;
    for (Object left = heap->count; object < heap->count && left > 0;
         left--, object = owner_of(paths, object, raw)) {
        Step *last = steps->len ? &g_array_index(steps, Step, steps->len - 1) : NULL;
        run = last && heap_class_id(heap, last->target) == heap_class_id(heap, object) ? run + 1 : 0;
        if (run >= LONG_RUN) {
            last[-1].skipped++;
            last->target = object;
        } else {
            g_array_append_vals(steps, &(Step){.target = object}, 1);
        }
    }
    return steps;
}

GArray *route_to(const Paths *paths, Object object, bool raw)
{
    g_autoptr(GArray) upward =
        climb(paths, paths_cost(paths, object) == UNREACHABLE ? NO_OBJECT : object, raw);
    GArray *steps = g_array_new(false, false, sizeof(Step));
    uint32_t skipped = 0;
    for (size_t i = upward->len; i-- > 0;) {
        const Step *found = &g_array_index(upward, Step, i);
        skipped += found->skipped;
        if (i >= KEPT_AT_EACH_END && upward->len - i > KEPT_AT_EACH_END) {
            skipped++;
            continue;
        }
        Step step = route_step(paths, found->target, raw);
        step.skipped = skipped;
        skipped = 0;
        g_array_append_val(steps, step);
    }
    return steps;
}

bool route_can_cut(const Paths *paths, const Step *step, LinkKind kind)
{
    const Heap *heap = paths->graph->heap;
    if (step->hop.holder != heap->count)
        return kind <= LINK_REACTION || kind == LINK_ROOT;
    for (RefId at = 0; (at = heap_find_ref(heap, heap->count, step->target, at)) != NO_REF; at++)
        if (heap_root(heap, at)->sort != ROOT_NATIVE && heap_root(heap, at)->sort != ROOT_LOCAL)
            return false;
    return true;
}

void route_append_refs(const Heap *heap, RefId ref, GArray *refs)
{
    if (ref >= heap->refs.total)
        return;
    g_array_append_val(refs, ref);
    if (!(heap->refs.items[ref] & REF_JOINT))
        return;
    Object holder = heap_holder(heap, ref), partner = heap_partner(heap, ref);
    for (RefId at = 0; (at = heap_find_ref(heap, partner, heap_target(heap, ref), at)) != NO_REF; at++)
        if ((heap->refs.items[at] & REF_JOINT) && heap_partner(heap, at) == holder)
            g_array_append_val(refs, at);
}

bool route_advance(WhatIf *what_if, Object object)
{
    const Paths *paths = &what_if->paths;
    const Heap *heap = paths->graph->heap;
    if (paths_cost(paths, object) == UNREACHABLE)
        return false;
    Step last = route_step(paths, object, false), step = last;
    for (size_t hops = 1; !route_can_cut(paths, &step, heap_link(heap, &step.hop).kind); hops++) {
        Role role = heap_role(heap, step.hop.owner);
        if (hops == NEAR ||
            (role != ROLE_SCOPE && role != ROLE_FUNCTION && role != ROLE_BOUND && role != ROLE_PROXY)) {
            step = last;
            break;
        }
        step = route_step(paths, step.hop.owner, false);
    }
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(RefId));
    route_append_refs(heap, step.hop.last, refs);
    what_if_remove(what_if, NULL, 0, (const RefId *)(void *)refs->data, refs->len);
    return refs->len > 0 && paths_cost(paths, object) != UNREACHABLE;
}

/* Compares two ways into an object by their names, from the object up. */
static int compare_upward(const Paths *paths, Step left, Step right)
{
    const Heap *heap = paths->graph->heap;
    for (size_t hops = 0; hops < NEAR; hops++) {
        int order =
            names_compare(heap, heap_class_id(heap, left.hop.owner), heap_class_id(heap, right.hop.owner));
        if (order == 0)
            order = g_strcmp0(heap_link(heap, &left.hop).name, heap_link(heap, &right.hop).name);
        if (order || left.hop.owner == right.hop.owner || left.hop.owner >= heap->count ||
            right.hop.owner >= heap->count)
            return order;
        left = route_step(paths, left.hop.owner, false);
        right = route_step(paths, right.hop.owner, false);
    }
    return 0;
}

static void settle(WhatIf *what_if, Object object)
{
    const Paths *paths = &what_if->paths;
    const Graph *graph = paths->graph;
    const Heap *heap = graph->heap;
    Span span = adjacency_span(&graph->retainers, object);
    size_t tries = 0;
    for (RefId i = span.begin; i < span.end; i++) {
        Ref ref = graph->retainers.items[i];
        Object holder = adjacency_object(&graph->retainers, ref), best = what_if->parent[object];
        if (holder == best || (ref & (REF_NO_PATH | REF_JOINT)) ||
            what_if->cost[holder] >= what_if->cost[object] ||
            paths_extend(paths, what_if->cost[holder], holder, ref, object) != what_if->cost[object] ||
            (heap_class_id(heap, holder) == heap_class_id(heap, best) && ++tries > SAME_CLASS_TRIES))
            continue;
        Step other = route_step_by(paths, holder, route_ref(paths, holder, object), false);
        if (compare_upward(paths, other, route_step(paths, object, false)) < 0)
            what_if->parent[object] = holder;
    }
}

void route_settle_ties(WhatIf *what_if, const Bitset *objects)
{
    const Heap *heap = what_if->paths.graph->heap;
    auto_pages Bitset *settled = bitset_new(heap->count);
    BITSET_FOREACH(object, objects, heap->count)
        for (Object at = object; at < heap->count && bitset_claim(settled, at); at = what_if->parent[at])
            settle(what_if, at);
}

void route_for_each_hop(const Graph *graph, Object owner, void (*visit)(void *context, const Step *step),
                        void *context)
{
    const Heap *heap = graph->heap;
    /* Made only on meeting storage, since this may be called for each of millions of small objects. */
    g_autoptr(GArray) waiting = NULL;
    g_autoptr(GHashTable) seen = NULL;
    for (size_t next = 0; next == 0 || (waiting && next <= waiting->len); next++) {
        Hop from = next ? g_array_index(waiting, Hop, next - 1) : (Hop){owner, owner, NO_REF, NO_REF};
        Span span = adjacency_span(&graph->refs, from.holder);
        for (RefId at = span.begin; at < span.end; at++) {
            Step step = {{owner, from.holder, next ? from.first : at, at}, heap_target(heap, at), 0};
            Span inner = adjacency_span(&graph->refs, step.target);
            visit(context, &step);
            if (owner == heap->count || heap_role(heap, step.target) != ROLE_STORAGE ||
                (graph->refs.items[at] & REF_NO_PATH) || inner.begin == inner.end ||
                (inner.begin + 1 == inner.end && heap_role(heap, heap_target(heap, inner.begin)) == ROLE_VM))
                continue;
            if (!waiting) {
                waiting = g_array_new(false, false, sizeof(Hop));
                seen = g_hash_table_new(NULL, NULL);
            }
            if (g_hash_table_add(seen, GUINT_TO_POINTER(step.target)))
                g_array_append_vals(waiting, &(Hop){owner, step.target, step.hop.first, at}, 1);
        }
    }
}
