#include "analysis/histogram.h"

typedef struct {
    const Graph *graph;
    const ClassId *group_of;
    const Bitset *members;
    const Tree *tree;
    Tally *tallies;
    Mass *retained;
} Count;

static ClassId group_of_object(const Count *job, Object object)
{
    ClassId class = heap_class_id(job->graph->heap, object);
    return job->group_of ? job->group_of[class] : heap_merged_class(job->graph->heap, class);
}

static void count_objects(const Count *job)
{
    const Heap *heap = job->graph->heap;
    auto_pages uint64_t *most = pages_new(uint64_t, heap->class_count);
    for (size_t class = 0; class < heap->class_count; ++class)
        job->tallies[class].largest = NO_OBJECT;
    for (Object object = 0; object < heap->count; object++) {
        if ((job->members && !bitset_has(job->members, object)) || heap_role(heap, object) == ROLE_ROOT_GROUP)
            continue;
        ClassId group = group_of_object(job, object);
        Tally *tally = &job->tallies[group];
        tally->count++;
        tally->shallow += heap_shallow(heap, object);
        if (graph_retained(job->graph, object) + 1 > most[group]) {
            most[group] = graph_retained(job->graph, object) + 1;
            tally->largest = object;
        }
    }
}

/* In preorder, an object lies in the share of another of its group exactly if it comes before that one's end.
 */
static void sum_retained(const Count *job)
{
    const Heap *heap = job->graph->heap;
    auto_pages uint32_t *covered = pages_new(uint32_t, heap->class_count);
    for (uint32_t at = 1; at < job->tree->count; at++) {
        Object object = MIN(tree_object(job->tree, at), heap->count);
        ClassId group = group_of_object(job, object);
        if (at >= covered[group] && (!job->members || bitset_has(job->members, object)))
            mass_add(&job->retained[group],
                     tree_mass(job->tree, at, covered[group] = tree_end(job->tree, at)));
    }
}

static void run_half(void *context, size_t half, size_t end)
{
    (void)end;
    (half ? sum_retained : count_objects)(context);
}

Tally *histogram_count(const Graph *graph, const ClassId *group_of, const Bitset *members,
                       const Tree *dominators, Task *task)
{
    size_t classes = graph->heap->class_count;
    auto_pages Mass *retained = pages_new(Mass, classes);
    Count job = {graph, group_of, members, dominators, pages_new(Tally, classes), retained};
    task_begin(task, "Counting classes", 0);
    task_each(task, dominators ? 2 : 1, run_half, &job);
    for (size_t class = 0; class < classes; ++class)
        job.tallies[class].retained = retained[class];
    return job.tallies;
}
