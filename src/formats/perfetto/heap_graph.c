/* Loads a Java heap graph: types, objects, classes, native sizes, roots, references. The rules are those of
 * Perfetto's trace processor, so that the numbers are the same. */
#include "formats/perfetto/heap_graph.h"

#include "base/text.h"

enum { ROOT_OBJECTS = 1, ROOT_TYPE = 2 };

/* HeapGraphRoot.Type. Of several on one object, the highest rank counts, and else the first. */
static const struct {
    const char *name;
    RootSort sort;
    uint8_t rank;
} root_types[] = {
    {"unknown", ROOT_VM},           {"JNI global", ROOT_NATIVE, 2}, {"JNI local", ROOT_LOCAL, 1},
    {"Java frame", ROOT_FRAME},     {"native stack", ROOT_FRAME},   {"sticky class", ROOT_VM, 3},
    {"thread block", ROOT_FRAME},   {"monitor used", ROOT_LOCAL},   {"thread object", ROOT_VM},
    {"interned string", ROOT_VM},   {"finalizing", ROOT_VM},        {"debugger", ROOT_VM},
    {"reference cleanup", ROOT_VM}, {"VM internal", ROOT_VM},       {"JNI monitor", ROOT_LOCAL},
};

enum { ROOT_TYPE_VM_INTERNAL = 13 };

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

/* Perfetto numbers objects as the file first mentions them, and its tree of shortest paths breaks ties by
 * those numbers. References, and roots of one class, are added in that order, so that the same search finds
 * the same tree.
 */
typedef struct {
    const Columns *columns;
    uint32_t *mention; /* of each object */
    RefId *range_refs; /* the first reference of each range of the scan */
    uint32_t *ref_slots;
} Ordering;

/* Returns the number of references. */
static RefId number_by_mention(Ordering *ordering)
{
    const Columns columns = *ordering->columns;
    auto_pages Bitset *mentioned = bitset_new(columns.count);
    uint32_t *mention = ordering->mention, next = 0;
    RefId refs = 0;
    for (Object object = 0; object < columns.count; object++) {
        if (object % SCAN_GRAIN == 0)
            ordering->range_refs[object / SCAN_GRAIN] = refs;
        if (bitset_claim(mentioned, object))
            mention[object] = next++;
        for (uint32_t at = columns.first_slot[object]; at < columns.first_slot[object + 1]; at++) {
            Object target = slot_object(columns.slots[at], columns.count);
            refs += target != NO_OBJECT;
            if (target != NO_OBJECT && bitset_claim(mentioned, target))
                mention[target] = next++;
        }
    }
    return refs;
}

enum { FEW_SLOTS = 24, LOOK_AHEAD = 64 };

static void sort_slots(Keyed *slots, size_t count)
{
    if (count > FEW_SLOTS) {
        sort_keyed(slots, count);
        return;
    }
    for (size_t sorted = 1; sorted < count; sorted++) {
        Keyed slot = slots[sorted];
        size_t at = sorted;
        for (; at > 0 && slots[at - 1].key > slot.key; at--)
            slots[at] = slots[at - 1];
        slots[at] = slot;
    }
}

static void scan_references(void *context, Object begin, Object end, RefSink *sink)
{
    const Ordering *ordering = context;
    const Columns columns = *ordering->columns;
    uint32_t *ref_slots = ordering->ref_slots + ordering->range_refs[begin / SCAN_GRAIN];
    size_t room = FEW_SLOTS;
    g_autofree Keyed *sorted = g_new(Keyed, room);
    for (Object object = begin; object < end; object++) {
        size_t count = 0;
        for (uint32_t at = columns.first_slot[object]; at < columns.first_slot[object + 1]; at++) {
            Object ahead = slot_object(columns.slots[MIN(at + (size_t)LOOK_AHEAD, columns.slot_count - 1)],
                                       columns.count);
            __builtin_prefetch(&ordering->mention[MIN(ahead, columns.count)]);
            Object target = slot_object(columns.slots[at], columns.count);
            if (target == NO_OBJECT)
                continue;
            if (count == room)
                sorted = g_renew(Keyed, sorted, room *= 2);
            sorted[count++] = (Keyed){ordering->mention[target], at};
        }
        sort_slots(sorted, count);
        for (size_t i = 0; i < count; i++) {
            *ref_slots++ = sorted[i].item;
            sink_add(sink, columns.slots[sorted[i].item].target, 0);
        }
        sink_end_object(sink);
    }
}

/* For each object its root type plus one, or 0. */
static uint8_t *find_listed_roots(const HeapGraph *graph)
{
    uint8_t *types = pages_new(uint8_t, graph->columns.count);
    for (size_t i = 0; i < graph->root_lists->len; i++) {
        Bytes roots = g_array_index(graph->root_lists, Bytes, i);
        uint64_t type = proto_number(roots, ROOT_TYPE), id;
        type = type < G_N_ELEMENTS(root_types) ? type : 0;
        for (ProtoList list = proto_list(roots, ROOT_OBJECTS); proto_next_number(&list, &id);) {
            Object object = address_map_find(&graph->addresses, id);
            if (object != NO_OBJECT &&
                (!types[object] || root_types[type].rank > root_types[types[object] - 1].rank))
                types[object] = (uint8_t)(type + 1);
        }
    }
    return types;
}

static int compare_type_names(const void *left, const void *right, void *types)
{
    return strcmp(((const GraphType *)types)[*(const uint32_t *)left].name,
                  ((const GraphType *)types)[*(const uint32_t *)right].name);
}

/* By the names that the dump has, obfuscated or not. Keeps the order among objects of one name. */
static void sort_by_type_name(const HeapGraph *graph, Keyed *objects, size_t count)
{
    uint32_t types = graph->type_table.count + 1;
    auto_pages uint32_t *rows = pages_new(uint32_t, types);
    auto_pages uint32_t *ranks = pages_new(uint32_t, types);
    for (uint32_t row = 0; row < types; row++)
        rows[row] = row;
    g_qsort_with_data(rows, (int)types, sizeof *rows, compare_type_names, graph->types);
    for (uint32_t i = 1; i < types; i++)
        ranks[rows[i]] = ranks[rows[i - 1]] + (compare_type_names(rows + i - 1, rows + i, graph->types) != 0);
    for (size_t i = 0; i < count; i++)
        objects[i].key = ranks[graph->type_rows[objects[i].item]];
    sort_keyed(objects, count);
}

/* What the app inherits from the zygote or maps from the boot image is never collected. */
static void add_roots(const HeapGraph *graph, const uint32_t *mention)
{
    Builder *builder = graph->builder;
    auto_pages uint8_t *types = find_listed_roots(graph);
    auto_pages Keyed *roots = pages_new(Keyed, graph->columns.count);
    size_t count = 0;
    for (Object object = 0; object < graph->columns.count; object++)
        if (types[object] || columns_space(&graph->columns, object))
            roots[count++] = (Keyed){mention[object], object};
    sort_keyed(roots, count);
    sort_by_type_name(graph, roots, count);

    NameId kinds[G_N_ELEMENTS(root_types)];
    for (size_t type = 0; type < G_N_ELEMENTS(root_types); type++)
        kinds[type] = builder_text(builder, root_types[type].name);

    for (size_t i = 0; i < count; i++) {
        Object object = roots[i].item;
        size_t type = types[object] ? types[object] - 1 : ROOT_TYPE_VM_INTERNAL;
        NameId detail = types[object] ? 0 : builder_text(builder, columns_space(&graph->columns, object));
        builder_add_root(builder, object, (Root){kinds[type], detail, root_types[type].sort}, 0);
    }
}

static bool add_references(const HeapGraph *graph, GError **error)
{
    Object count = graph->columns.count;
    auto_pages uint32_t *mention = pages_new(uint32_t, count);
    g_autofree RefId *range_refs = g_new(RefId, count / SCAN_GRAIN + 1);
    Ordering ordering = {&graph->columns, mention, range_refs};
    RefId refs = number_by_mention(&ordering);
    add_roots(graph, mention);
    ordering.ref_slots = pages_new(uint32_t, refs);
    bool scanned = builder_scan(graph->builder, refs, scan_references, &ordering, graph->load->task, error);
    store_put(graph->builder->store, "perfetto.ref-slots", ordering.ref_slots, refs * sizeof(uint32_t));
    return scanned;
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
    return add_references(graph, error);
}

bool heap_graph_load(const TraceLoad *load, GError **error)
{
    g_autoptr(Store) scratch = store_new(NULL, "");
    HeapGraph graph = {.load = load, .builder = load->builder, .scratch = scratch};
    bool loaded = run_steps(&graph, error);
    types_clear(&graph);
    pages_free(graph.type_rows);

    return loaded;
}
