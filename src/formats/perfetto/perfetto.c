/* Perfetto traces: Java heap graphs (android.java_hprof) and samples by call stack (android.heapprofd). */
#include "base/text.h"
#include "formats/formats.h"
#include "formats/perfetto/inspect.h"
#include "formats/perfetto/load.h"

static void describe_trace(const TraceLoad *load)
{
    Builder *builder = load->builder;
    const TraceDump *dump = load->dump;
    builder->facts.incomplete = dump->has_gap || !dump->has_end;
    if (dump->has_gap)
        builder_warn(builder,
                     "Incomplete: some of this dump's packets were lost; record with a larger buffer.");
    if (!dump->has_end)
        builder_warn(builder, "Cut short: the end of this dump is missing%s.",
                     load->trace->cut_short ? "" : "; record for longer, or with a larger buffer");
    else if (load->trace->cut_short)
        builder_warn(builder,
                     "The trace is cut short after this dump, so later dumps and names may be missing.");
    if (load->trace->damaged)
        builder_warn(builder, "%s damaged packet%s could not be read.",
                     figure_count(load->trace->damaged).text, plural(load->trace->damaged));
}

static bool load_dump(Builder *builder, const Trace *trace, const LoadOptions *options, Task *task,
                      GError **error)
{
    g_autoptr(GPtrArray) dumps = catalog_list(trace, task);
    if (!task_check(task, error))
        return false;
    if (dumps->len > CATALOG_MOST_DUMPS)
        return failure(error, "has more heap dumps than the limit of %s",
                       figure_count(CATALOG_MOST_DUMPS).text);
    if (dumps->len == 0 && (trace->cut_short || trace->damaged))
        return failure(error, "is a Perfetto trace that is %s before its first heap dump",
                       trace->cut_short ? "cut short" : "damaged");
    if (dumps->len == 0)
        return failure(error, "is a Perfetto trace without heap data; record with the data source "
                              "android.java_hprof or android.heapprofd");
    g_autoptr(GHashTable) processes = processes_read(trace);
    g_auto(GStrv) titles = catalog_titles(dumps, processes);
    for (size_t i = 0; dumps->len > 1 && i < dumps->len; i++)
        builder_add_dump(builder, titles[i]);
    if (options->dump >= dumps->len)
        return true; /* the caller reports it, as for any format */

    const TraceDump *dump = dumps->pdata[options->dump];
    Renames *renames = renames_read(trace, options->mappings, error);
    if (!renames)
        return false;
    TraceLoad load = {builder, task, trace, dump, processes_find(processes, dump->pid), renames};
    if (dumps->len == 1)
        builder_note(builder, "Dump", "%s", titles[0]);
    describe_trace(&load);
    bool loaded = dump->kind == PACKET_GRAPH ? heap_graph_load(&load, error) : samples_load(&load, error);
    renames_free(renames);
    return loaded;
}

static bool load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    Trace trace;
    bool loaded = trace_read(&trace, file, task, error) && load_dump(builder, &trace, options, task, error);
    trace_clear(&trace);
    return loaded;
}

static void *attach(const Heap *heap)
{
    Inspector inspector;
    if (!columns_attach(&inspector.columns, heap))
        return NULL;
    inspector.long_walks = walk_cache_new(inspector.columns.slot_count);
    return g_memdup2(&inspector, sizeof inspector);
}

static void detach(void *state)
{
    walk_cache_free(((Inspector *)state)->long_walks);
    g_free(state);
}

static uint64_t id(const Heap *heap, Object object)
{
    return columns_of(heap)->ids[object];
}

static const char *space(const Heap *heap, Object object)
{
    return columns_space(columns_of(heap), object);
}

/* There is no `identity`: ids are addresses, and the collector moves objects. */
const Reader perfetto_reader = {
    .name = "perfetto",
    .orders_roots = true,
    .recognise = trace_recognise,
    .claims = trace_claims,
    .load = load,
    .attach = attach,
    .detach = detach,
    .id = id,
    .link = perfetto_link,
    .fields = perfetto_fields,
    .read_property = perfetto_read_property,
    .outline = perfetto_outline,
    .space = space,
    .predicates = perfetto_predicates,
    .predicate = perfetto_predicate,
};
