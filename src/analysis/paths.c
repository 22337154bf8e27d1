#include "analysis/paths.h"

#include "query/names.h"

/* A way into an object that has to wait its turn. */
typedef struct {
    uint32_t cost;
    Object holder, target;
} Offer;

typedef struct {
    WhatIf *state;
    const Heap *heap;
    GArray *offers[TIERS];
    uint32_t tier;
    size_t head, tail; /* of the queue */
    size_t stack;      /* storage waits at the queue's far end, and goes first since it costs nothing */

    /* A whole search asks these in place of costs and classes, which do not fit the processor's cache. */
    Bitset *reached;
    const Bitset *storage;
} Search;

static size_t queue_size(const Heap *heap)
{
    return (size_t)heap->count + 1;
}

static void reach(Search *search, Offer offer, bool free_of_cost)
{
    WhatIf *state = search->state;
    if (search->reached)
        bitset_add(search->reached, offer.target);
    state->cost[offer.target] = offer.cost;
    state->parent[offer.target] = offer.holder;
    state->queue[free_of_cost ? --search->stack : search->tail++] = offer.target;
}

static void postpone(Search *search, Offer offer)
{
    g_array_append_val(search->offers[MIN(offer.cost >> TIER_SHIFT, TIERS - 1)], offer);
}

/* The offer that a reference makes; its cost is UNREACHABLE if it makes none, or none yet. */
static Offer offer_of(const WhatIf *state, Object holder, RefId at, Object target)
{
    const Paths *paths = &state->paths;
    Ref ref = paths->graph->refs.items[at];
    Offer offer = {UNREACHABLE, holder, target};
    if (!ref_keeps_alive(ref) ||
        (paths->cut && (bitset_has(paths->cut, at) || bitset_has(state->removed, target))))
        return offer;
    uint32_t cost = state->cost[holder];
    if (ref & REF_JOINT) {
        /* The offer is in the table's name. In a whole search the dearer of the key and the table makes it;
         * in a what-if that one may never be visited. */
        Object partner = heap_partner(paths->graph->heap, at);
        if (state->cost[partner] == UNREACHABLE || (state->cost[partner] > cost && !paths->cut))
            return offer;
        cost = MAX(cost, state->cost[partner]);
        offer.holder = ref & REF_NO_PATH ? partner : holder;
    }
    offer.cost = paths_extend(paths, cost, offer.holder, ref, target);
    return offer;
}

static void expand(Search *search, Object holder)
{
    WhatIf *state = search->state;
    const Adjacency refs = state->paths.graph->refs;
    const Bitset *reached = search->reached;
    uint32_t cost = state->cost[holder];
    Span span = adjacency_span(&refs, holder);
    for (RefId at = span.begin; at < span.end; at++) {
        Ref ref = refs.items[at];
        Object target = adjacency_object(&refs, ref);
        if (reached ? bitset_has(reached, target) : state->cost[target] != UNREACHABLE)
            continue;
        Offer offer = reached && !(ref & (REF_NO_PATH | REF_JOINT))
                          ? (Offer){paths_extend_to(&state->paths, cost, holder, ref,
                                                    bitset_has(search->storage, target)),
                                    holder, target}
                          : offer_of(state, holder, at, target);
        if (offer.cost >> TIER_SHIFT == search->tier)
            reach(search, offer, offer.cost == cost);
        else if (offer.cost != UNREACHABLE)
            postpone(search, offer);
    }
}

static int compare_offers(const void *left, const void *right)
{
    return ORDER(((const Offer *)left)->cost, ((const Offer *)right)->cost);
}

/* Breadth-first, a tier at a time, taking up each waiting offer when the search has come as far. */
static void run_tier(Search *search, GArray *offers, const Task *task)
{
    WhatIf *state = search->state;
    size_t next = 0, stack_end = queue_size(search->heap);
    g_array_sort(offers, compare_offers);
    while (!task || !task_cancelled(task)) {
        bool queued = search->head < search->tail;
        if (search->stack < stack_end) {
            expand(search, state->queue[search->stack++]);
        } else if (next < offers->len && (!queued || g_array_index(offers, Offer, next).cost <=
                                                         state->cost[state->queue[search->head]] + 1)) {
            Offer offer = g_array_index(offers, Offer, next++);
            if (state->cost[offer.target] == UNREACHABLE)
                reach(search, offer, false);
        } else if (queued) {
            adjacency_prefetch(&state->paths.graph->refs, state->queue + search->head,
                               search->tail - search->head, state->cost);
            expand(search, state->queue[search->head++]);
        } else {
            return;
        }
    }
}

static Search search_start(WhatIf *state)
{
    Search search = {.state = state, .heap = state->paths.graph->heap};
    search.stack = queue_size(search.heap);
    for (size_t tier = 0; tier < TIERS; tier++)
        search.offers[tier] = g_array_new(false, false, sizeof(Offer));
    return search;
}

static void search_finish(Search *search, const Task *task)
{
    for (search->tier = 0; search->tier < TIERS; search->tier++) {
        run_tier(search, search->offers[search->tier], task);
        g_array_unref(search->offers[search->tier]);
    }
}

static WhatIf *what_if_new(const Graph *graph, const Bitset *leaked, Object *parent, uint32_t *cost)
{
    size_t slots = queue_size(graph->heap);
    WhatIf *state = g_new(WhatIf, 1);
    *state = (WhatIf){.parent = parent,
                      .cost = cost,
                      .cut = bitset_new(graph->refs.total),
                      .holds_cut = bitset_new(slots),
                      .queue = pages_new(Object, slots),
                      .touched = g_array_new(false, false, sizeof(Touched)),
                      .cuts = g_array_new(false, false, sizeof(RefId)),
                      .removed = bitset_new(slots)};
    state->paths = (Paths){graph, leaked, parent, cost, NULL, NULL};
    return state;
}

static int compare_root_offers(const void *left, const void *right, void *context)
{
    const Heap *heap = context;
    ClassId a = heap_class_id(heap, ((const Offer *)left)->target),
            b = heap_class_id(heap, ((const Offer *)right)->target);
    return a == b ? 0 : names_compare(heap, a, b);
}

WhatIf *what_if_search(const Graph *graph, const Bitset *leaked, Task *task)
{
    const Heap *heap = graph->heap;
    WhatIf *state = what_if_new(graph, leaked, pages_new(Object, queue_size(heap)),
                                pages_new(uint32_t, queue_size(heap)));
    memset(state->parent, 0xff, queue_size(heap) * sizeof(Object));
    memset(state->cost, 0xff, queue_size(heap) * sizeof(uint32_t));
    state->cost[heap->count] = 0;
    auto_pages Bitset *reached = bitset_new(queue_size(heap));
    auto_pages Bitset *storage = bitset_new(queue_size(heap));
    for (Object object = 0; object < heap->count; object++)
        storage[object / 64] |= (Bitset)(heap_role(heap, object) == ROLE_STORAGE) << object % 64;
    bitset_add(reached, heap->count);
    Search search = search_start(state);
    search.reached = reached;
    search.storage = storage;
    search.tier = TIERS + 1; /* so that all roots wait, to be taken in the order of their names */
    expand(&search, heap->count);
    for (size_t tier = 0; tier < TIERS; tier++)
        g_array_sort_with_data(search.offers[tier], compare_root_offers, (void *)heap);
    search_finish(&search, task);
    return state;
}

WhatIf *what_if_copy(const Paths *paths)
{
    return what_if_new(paths->graph, paths->leaked, store_copy(paths->store, "path.parent"),
                       store_copy(paths->store, "path.cost"));
}

void what_if_free(WhatIf *what_if)
{
    if (!what_if)
        return;
    void *blocks[] = {what_if->parent,    what_if->cost,  what_if->cut,
                      what_if->holds_cut, what_if->queue, what_if->removed};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        pages_free(blocks[i]);
    g_array_unref(what_if->touched);
    g_array_unref(what_if->cuts);
    g_free(what_if);
}

static void detach(WhatIf *state, Object object)
{
    if (object >= state->paths.graph->heap->count || state->cost[object] == UNREACHABLE)
        return;
    Touched touched = {object, state->parent[object], state->cost[object]};
    g_array_append_val(state->touched, touched);
    state->cost[object] = UNREACHABLE;
    state->parent[object] = NO_OBJECT;
}

/* Only what hangs beneath a removed thing in the tree can lose its path; and the values of its weak entries.
 */
static void detach_beneath(WhatIf *state, size_t first)
{
    const Adjacency *refs = &state->paths.graph->refs;
    for (size_t i = first; i < state->touched->len; i++) {
        Object holder = g_array_index(state->touched, Touched, i).object;
        Span span = adjacency_span(refs, holder);
        for (RefId at = span.begin; at < span.end; at++) {
            Object target = adjacency_object(refs, refs->items[at]);
            if (state->parent[target] == holder || (refs->items[at] & REF_JOINT))
                detach(state, target);
        }
    }
}

/* The best way into a detached object from those that kept their paths. */
static Offer best_offer(const WhatIf *state, Touched detached)
{
    Object target = detached.object;
    const Graph *graph = state->paths.graph;
    Offer best = {.cost = UNREACHABLE};
    Span span = adjacency_span(&graph->retainers, target);
    /* None can be better than the one that was lost. */
    for (RefId i = span.begin; i < span.end && best.cost > detached.cost; i++) {
        Ref ref = graph->retainers.items[i];
        Object holder = adjacency_object(&graph->retainers, ref);
        if (state->cost[holder] == UNREACHABLE || !ref_keeps_alive(ref))
            continue;
        Offer offer = {paths_extend(&state->paths, state->cost[holder], holder, ref, target), holder, target};
        if (!(ref & REF_JOINT) && !bitset_has(state->holds_cut, holder)) {
            best = offer.cost < best.cost ? offer : best;
        } else if (i == span.begin || graph->retainers.items[i - 1] != ref) {
            for (RefId at = 0; (at = heap_find_ref(graph->heap, holder, target, at)) != NO_REF; at++)
                best = (offer = offer_of(state, holder, at, target)).cost < best.cost ? offer : best;
        }
    }
    return best;
}

Mass what_if_remove(WhatIf *what_if, const Object *objects, size_t object_count, const RefId *refs,
                    size_t ref_count)
{
    const Heap *heap = what_if->paths.graph->heap;
    size_t first = what_if->touched->len;
    what_if->paths.cut = what_if->cut;
    for (size_t i = 0; i < object_count; i++) {
        if (objects[i] < heap->count && what_if->cost[objects[i]] != UNREACHABLE)
            bitset_add(what_if->removed, objects[i]);
        detach(what_if, objects[i]);
    }
    Object holder = 0;
    for (size_t i = 0; i < ref_count; i++) {
        Object target = heap_target(heap, refs[i]);
        holder = heap_holder_from(heap, refs[i], holder);
        if (bitset_claim(what_if->cut, refs[i]))
            g_array_append_val(what_if->cuts, refs[i]);
        bitset_add(what_if->holds_cut, holder);
        if (what_if->parent[target] == holder)
            detach(what_if, target);
    }
    detach_beneath(what_if, first);

    Search search = search_start(what_if);
    for (size_t i = first; i < what_if->touched->len; i++) {
        Touched detached = g_array_index(what_if->touched, Touched, i);
        Offer offer = bitset_has(what_if->removed, detached.object) ? (Offer){.cost = UNREACHABLE}
                                                                    : best_offer(what_if, detached);
        if (offer.cost != UNREACHABLE)
            postpone(&search, offer);
    }
    search_finish(&search, NULL);

    Mass freed = {0};
    for (size_t i = first; i < what_if->touched->len; i++) {
        Object object = g_array_index(what_if->touched, Touched, i).object;
        if (what_if->cost[object] == UNREACHABLE)
            mass_add(&freed, (Mass){1, heap_shallow(heap, object), heap_native(heap, object)});
    }
    return freed;
}

Checkpoint what_if_checkpoint(const WhatIf *what_if)
{
    return (Checkpoint){what_if->touched->len, what_if->cuts->len};
}

void what_if_roll_back(WhatIf *what_if, Checkpoint checkpoint)
{
    for (size_t i = what_if->touched->len; i-- > checkpoint.touched;) {
        Touched touched = g_array_index(what_if->touched, Touched, i);
        what_if->parent[touched.object] = touched.parent;
        what_if->cost[touched.object] = touched.cost;
        bitset_remove(what_if->removed, touched.object);
    }
    for (size_t i = checkpoint.cuts; i < what_if->cuts->len; i++)
        bitset_remove(what_if->cut, g_array_index(what_if->cuts, RefId, i));
    g_array_set_size(what_if->touched, checkpoint.touched);
    g_array_set_size(what_if->cuts, checkpoint.cuts);
}

Mass what_if_weigh(WhatIf *what_if, const Object *objects, size_t count)
{
    Mass mass = what_if_remove(what_if, objects, count, NULL, 0);
    what_if_undo(what_if);
    return mass;
}
