#include "graph/graph.h"

#include "graph/dominators.h"

#include <pthread.h>

/* The state of one build, whose jobs run side by side. Each waits only for jobs that start before it. */
typedef struct {
    Graph *graph;
    const Meanwhile *meanwhile;
    Store *store;
    Task *task;
    uint32_t *distance;
    DepthFirst order;

    size_t parts; /* ranges of targets, transposed by a thread each */
    RefId *first;
    Ref *retainers;
    RefId refs_counted;

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t searches_done, parts_counted, parts_done;
} Build;

enum { BREADTH_FIRST = 1, DEPTH_FIRST = 2 };

static void advance(Build *build, size_t *counter)
{
    pthread_mutex_lock(&build->lock);
    ++*counter;
    pthread_cond_broadcast(&build->advanced);
    pthread_mutex_unlock(&build->lock);
}

static void await(Build *build, const size_t *counter, size_t least)
{
    pthread_mutex_lock(&build->lock);
    while (*counter < least)
        pthread_cond_wait(&build->advanced, &build->lock);
    pthread_mutex_unlock(&build->lock);
}

/* `parent` and the order of the roots are optional. */
static inline void search_breadth_first(const Graph *graph, uint32_t *distance, Object *parent,
                                        GCompareDataFunc compare_roots, void *context)
{
    const Heap *heap = graph->heap;
    const Adjacency refs = graph->refs;
    auto_pages Object *queue = pages_new_in(graph->scratch, Object, heap->count + 1);
    /* This fits the processor's cache, unlike the distances. */
    auto_pages Bitset *reached = bitset_new(heap->count + 1);
    memset(distance, 0xff, ((size_t)heap->count + 1) * sizeof *distance);
    distance[heap->count] = 0;
    bitset_add(reached, queue[0] = heap->count);
    for (uint32_t head = 0, tail = 1, level = 0, level_end = 1; head < tail; head++) {
        if (head == level_end) {
            level++;
            level_end = tail;
        }
        Object holder = queue[head];
        adjacency_prefetch(&refs, queue + head, tail - head, NULL);
        Span span = adjacency_span(&refs, holder);
        for (RefId at = span.begin; at < span.end; at++) {
            Ref ref = refs.items[at];
            Object target = adjacency_object(&refs, ref);
            if (bitset_has(reached, target) || !ref_keeps_alive(ref))
                continue;
            /* A weak entry's value lies one step behind the farther of its key and its table. */
            if ((ref & REF_JOINT) && distance[heap_partner(heap, at)] > level)
                continue;
            bitset_add(reached, target);
            distance[target] = level + 1;
            queue[tail++] = target;
            if (parent)
                parent[target] = holder;
        }
        if (head == 0 && compare_roots)
            g_qsort_with_data(queue + 1, (int)tail - 1, sizeof(Object), compare_roots, context);
    }
}

Object *graph_shortest_paths(const Graph *graph, GCompareDataFunc compare_roots, void *context)
{
    size_t slots = (size_t)graph->heap->count + 1;
    auto_pages uint32_t *distance = pages_new_in(graph->scratch, uint32_t, slots);
    Object *parent = memset(pages_new_in(graph->scratch, Object, slots), 0xff, slots * sizeof(Object));
    search_breadth_first(graph, distance, parent, compare_roots, context);
    return parent;
}

/* Turns the counts of targets begin..end into the starts of their lists, once the parts before have done so.
 */
static void place_lists(Build *build, size_t part, Object begin, Object end)
{
    await(build, &build->parts_counted, part);
    RefId start = build->refs_counted;
    for (Object target = begin; target < end; target++) {
        RefId count = build->first[target + 1];
        build->first[target + 1] = start;
        start += count;
    }
    build->refs_counted = start;
    advance(build, &build->parts_counted);
}

/* first[target + 1] serves as the count, then as the place for the next retainer, and ends as the list's end.
 */
static void transpose(Build *build, size_t part)
{
    const Adjacency refs = build->graph->refs;
    size_t slots = (size_t)refs.last_object + 1;
    Object begin = (Object)(slots * part / build->parts), end = (Object)(slots * (part + 1) / build->parts);
    RefId *next = build->first + 1;
    Ref *retainers = build->retainers;
    for (RefId at = 0; at < refs.total; at++) {
        Object target = refs.items[at] & ~REF_MARKS;
        if (target - begin < end - begin)
            next[target]++;
    }
    place_lists(build, part, begin, end);
    for (Object holder = 0; holder < slots; holder++) {
        Span span = adjacency_span(&refs, holder);
        for (RefId at = span.begin; at < span.end; at++) {
            Object target = refs.items[at] & ~REF_MARKS;
            if (target - begin < end - begin && next[target] < refs.total)
                retainers[next[target]++] = holder | (refs.items[at] & REF_MARKS);
        }
    }
    advance(build, &build->parts_done);
}

static void search(Build *build)
{
    search_breadth_first(build->graph, build->distance, NULL, NULL, NULL);
    advance(build, &build->searches_done);
    if (!task_cancelled(build->task))
        build->order = depth_first_search(build->graph, build->task);
    advance(build, &build->searches_done);
}

static Mass weigh_reachable(const Graph *graph)
{
    const Heap *heap = graph->heap;
    Mass mass = {0};
    for (Object object = 0; object < heap->count; object++) {
        if (graph_reachable(graph, object)) {
            mass.objects += heap_role(heap, object) != ROLE_ROOT_GROUP;
            mass.bytes += heap_shallow(heap, object);
        }
    }
    for (size_t i = 0; i < heap->native.count; i++)
        if (graph_reachable(graph, (Object)heap->native.items[i].object))
            mass.native += heap->native.items[i].bytes;
    return mass;
}

static void run_meanwhile(Build *build)
{
    await(build, &build->searches_done, BREADTH_FIRST);
    await(build, &build->parts_done, build->parts);
    Task aside = {.parent = build->task, .threads = build->task->threads};
    if (build->meanwhile && !task_cancelled(build->task))
        build->meanwhile->run(build->meanwhile->context, build->graph, &aside);
    build->graph->reachable = weigh_reachable(build->graph);
}

/* Does nothing the second time. */
static void store_columns(Build *build)
{
    const Heap *heap = build->graph->heap;
    size_t slots = (size_t)heap->count + 1;
    if (!build->distance)
        return;
    store_put(build->store, "distance", g_steal_pointer(&build->distance), slots * sizeof(uint32_t));
    store_put(build->store, "retainers.first", build->first, (slots + 1) * sizeof(RefId));
    store_put(build->store, "retainers", build->retainers, heap->refs.total * sizeof(Ref));
}

static void dominate(Build *build)
{
    await(build, &build->searches_done, DEPTH_FIRST);
    await(build, &build->parts_done, build->parts);
    store_columns(build);
    if (!task_cancelled(build->task))
        dominators_build(build->graph, &build->order, build->store, build->task);
}

static void run_job(void *context, size_t job, size_t end)
{
    (void)end;
    Build *build = context;
    if (job == 0)
        search(build);
    else if (job <= build->parts)
        transpose(build, job - 1);
    else if (job == build->parts + 1)
        run_meanwhile(build);
    else
        dominate(build);
}

static void apply_cuts(Graph *graph, const RefId *cuts, size_t cut_count, Store *store)
{
    Adjacency *refs = &graph->refs;
    size_t size = refs->total * sizeof(Ref);
    Ref *items = memcpy(pages_alloc(size, 1), refs->items, size);
    for (size_t i = 0; i < cut_count; i++)
        items[cuts[i]] = heap_target(graph->heap, cuts[i]) | REF_CUT;
    refs->items = store_put(store, "refs.cut", items, size);
}

bool graph_build(Graph *graph, const Heap *heap, const RefId *cuts, size_t cut_count,
                 const Meanwhile *meanwhile, Store *store, Task *task, GError **error)
{
    enum { MOST_PARTS = 4 }; /* each reads all references, so more of them only wait for memory */
    size_t slots = (size_t)heap->count + 1;
    *graph = (Graph){.heap = heap, .refs = heap->refs, .retainers = heap->refs};
    if (cut_count)
        apply_cuts(graph, cuts, cut_count, store);
    Build build = {.graph = graph,
                   .meanwhile = meanwhile,
                   .store = store,
                   .task = task,
                   .distance = pages_new(uint32_t, slots),
                   .parts = CLAMP(task_threads(task) - 1, 1, MOST_PARTS),
                   .first = pages_new(RefId, slots + 1),
                   .retainers = pages_new(Ref, heap->refs.total),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .advanced = PTHREAD_COND_INITIALIZER};
    graph->distance = build.distance;
    graph->retainers.first = build.first;
    graph->retainers.items = build.retainers;
    task_begin(task, "Finding dominators", 2 * slots);
    task_each(task, build.parts + 3, run_job, &build);
    store_columns(&build); /* if cancelled, so that the store frees them */
    store_put_copy(store, "reachable", &graph->reachable, sizeof(Mass));
    depth_first_clear(&build.order);
    return task_check(task, error);
}

bool graph_attach(Graph *graph, const Heap *heap, const Store *store)
{
    size_t slots = (size_t)heap->count + 1;
    *graph = (Graph){.heap = heap, .refs = heap->refs, .retainers = heap->refs};
    graph->retainers.first = store_exactly(store, "retainers.first", sizeof(RefId), slots + 1);
    graph->retainers.items = store_exactly(store, "retainers", sizeof(Ref), heap->refs.total);
    graph->distance = store_exactly(store, "distance", sizeof(uint32_t), slots);
    graph->dominator = store_exactly(store, "dominator", sizeof(Object), slots);
    graph->retained = store_exactly(store, "retained", sizeof(uint64_t), slots);
    graph->retained_native.items =
        store_items(store, "retained-native", sizeof(SparseSize), &graph->retained_native.count);
    const Mass *reachable = store_exactly(store, "reachable", sizeof(Mass), 1);
    if (reachable)
        graph->reachable = *reachable;
    return reachable && graph->retainers.first && graph->retainers.items && graph->distance &&
           graph->dominator && graph->retained;
}
