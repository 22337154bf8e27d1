/* Loads a Java heap graph: types, objects, classes, native sizes, roots, references. The rules are those of
 * Perfetto's trace processor, so that the numbers are the same. */
#include "formats/perfetto/heap_graph.h"

#include "base/text.h"

/* A Cleaner frees native memory once its referent dies, and its registry knows how much. */
static void add_native_size(const HeapGraph *graph, Object cleaner)
{
    enum { MALLOCED_FLAG = 1 };
    bool has_run = objects_follow(graph, cleaner, FIELD_CLEANER_NEXT) == cleaner;
    Object thunk = objects_follow(graph, cleaner, FIELD_CLEANER_THUNK);
    Span span = columns_numbers(&graph->columns, objects_follow(graph, thunk, FIELD_THUNK_REGISTRY));
    if (has_run || span.begin == span.end)
        return;
    Number size = graph->columns.numbers[span.begin];
    if (size.field == NUMBER_REGISTRY_SIZE && size.value > 0)
        builder_add_native(graph->builder, objects_follow(graph, cleaner, FIELD_REFERENT),
                           (uint64_t)size.value & ~(uint64_t)MALLOCED_FLAG);
}

static void describe_contents(const HeapGraph *graph)
{
    Builder *builder = graph->builder;
    const Process *process = graph->load->process;
    builder->facts.has = HAS_OBJECTS | (graph->field_table.count ? HAS_FIELD_NAMES : 0);
    builder->facts.format = builder_text(builder, "Perfetto heap graph");
    builder->facts.advice =
        builder_text(builder, "For field values, and the leaks that only they show, take an HPROF dump with "
                              "`adb shell am dumpheap`.");
    for (size_t i = 0; i < graph->columns.number_count; i++)
        builder_field_name(builder,
                           builder_text(builder, number_field_names[graph->columns.numbers[i].field]));
    if (graph->heap_bytes)
        builder_note(builder, "Allocated, by ART's count", "%s", figure_size(graph->heap_bytes).text);
    if (process->out_of_memory && (int64_t)process->failed_at <= graph->load->dump->time) {
        builder->facts.exhausted = builder_text(builder, "Java heap");
        builder_note(builder, "Failed allocation", "%s, with %s left",
                     figure_size(process->failed_bytes).text, figure_size(process->free_bytes).text);
    }
}

static void describe_limits(const HeapGraph *graph)
{
    Builder *builder = graph->builder;
    if (graph->load->dump->has_gap)
        builder_warn(builder,
                     "After a lost packet ids are wrong, so references may lead to the wrong objects.");
    if (graph->field_table.count == 0 && builder->facts.incomplete)
        builder_limit(builder, "Field names are missing, so weak references count as strong and native sizes "
                               "are unknown.");
    builder_limit(builder, "A heap graph has no field values or string contents: it cannot show that an "
                           "Activity was destroyed.");
    if (graph->missing_targets)
        builder_limit(builder, "References to objects that the dump lacks: %s.",
                      figure_count(graph->missing_targets).text);
    if (graph->malformed_objects)
        builder_warn(builder, "Objects whose records are malformed: %s.",
                     figure_count(graph->malformed_objects).text);
    if (graph->repeated_ids)
        builder_limit(builder, "Objects that have the id of an earlier one, and so no retainers: %s.",
                      figure_count(graph->repeated_ids).text);
    builder->facts.incomplete |= graph->malformed_objects > 0;
}

static bool run_steps(HeapGraph *graph, GError **error)
{
    types_read(graph);
    if (!objects_read(graph, error))
        return false;
    classes_assign(graph);
    for (Object object = 0; object < graph->columns.count; object++)
        if (type_of(graph, object)->cleaner)
            add_native_size(graph, object);
    describe_contents(graph);
    describe_limits(graph);
    return references_add(graph, error);
}

bool heap_graph_load(const TraceLoad *load, GError **error)
{
    if (!builder_set_count(load->builder, load->dump->objects, error))
        return false;
    g_autoptr(Store) scratch = store_new(NULL, "");
    HeapGraph graph = {.load = load, .builder = load->builder, .scratch = scratch};
    bool loaded = run_steps(&graph, error);
    types_clear(&graph);
    pages_free(graph.type_rows);
    return loaded;
}
