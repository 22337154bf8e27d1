/* Builds the index: records, then classes, then objects, then references. The dump is read in place. */
#include "formats/rawheap_static/load.h"

#include "base/text.h"
#include "formats/storage.h"

enum { GRAIN = 1 << 14, DYNAMIC_HOLDS = 0, STATIC_HOLDS = 1, BOTH_HOLD = 2 };

/* 0 if no class has the id. */
static size_t layout_number(const Load *load, uint32_t id)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(load->layout_numbers, GUINT_TO_POINTER(id)));
}

/* Notes which classes are listed as instances too. */
typedef struct {
    const Load *load;
    atomic_bool *listed; /* by layout */
} Census;

static void note_listed_classes(void *context, size_t begin, size_t end)
{
    const Census *census = context;
    for (Object object = (Object)begin; object < end; object++) {
        size_t number = layout_number(census->load, static_id(&census->load->dump, object));
        if (number)
            census->listed[number - 1] = true;
    }
}

/* Returns the new count. A class holds its statics whether or not it has an instance item. */
static uint64_t add_unlisted_classes(Load *load, uint64_t *places)
{
    g_autofree atomic_bool *listed = g_new0(atomic_bool, load->dump.layout_count);
    uint64_t count = load->records.objects;
    task_begin(load->task, "Finding classes", count);
    task_for(load->task, count, GRAIN, note_listed_classes, &(Census){load, listed});
    for (size_t i = 0; i < load->dump.layout_count; i++)
        if (!listed[i] && load->described[i].offset)
            places[count++] = static_place(TAG_CLASS, load->described[i].offset);
    return count;
}

static void read_ids(void *context, Object begin, Object end, uint64_t *ids)
{
    for (Object object = begin; object < end; object++)
        ids[object - begin] = static_id(context, object);
}

static bool find_objects(Load *load, GError **error)
{
    Builder *builder = load->builder;
    if (!builder_set_count(builder, load->records.objects, error))
        return false;
    auto_pages uint64_t *places = pages_new(uint64_t, load->records.objects + load->dump.layout_count);
    load->dump.places = places;
    if (!records_find_objects(&load->records, places, load->task, error) ||
        !builder_set_count(builder, add_unlisted_classes(load, places), error))
        return false;
    if (builder->count == 0)
        return failure(error,
                       load->records.cut_short ? "is cut short before its first object" : "holds no objects");
    load->dump.count = builder->count;
    store_put(builder->store, "static.places", g_steal_pointer(&places), builder->count * sizeof(uint64_t));

    size_t repeats;
    load->dump.ids =
        address_map_build(builder->store, builder->count, read_ids, &load->dump, load->task, &repeats);
    if (!task_check(load->task, error))
        return false;
    return repeats == 0 ||
           failure(error, "is corrupt: %s of its objects have the id of another", figure_count(repeats).text);
}

typedef struct {
    const Load *load;
    ClassId unknown_instance, unknown_string, unknown_array;
    WaypointLog *waypoints;
    Bitset *storage; /* what containers keep their contents in */
    _Atomic uint64_t undescribed;
} Scan;

/* Returns whether `wanted` is among the targets. */
static bool scan_values(Scan *scan, const Values *values, Object wanted, RefSink *sink)
{
    const Static *dump = &scan->load->dump;
    if (!values_may_refer(values))
        return false;
    Cursor cursor = {.bytes = dump->file, .at = values->start.offset};
    size_t first = sink->count;
    bool found = false;
    for (uint32_t index = 0; index < values->count; index++) {
        if (index % WAYPOINT_STRIDE == 0 && index > 0 && values->start.object != NO_OBJECT)
            waypoint_log_add(scan->waypoints, (Waypoint){cursor.at, index, values->start.object,
                                                         (uint32_t)(sink->count - first)});
        Cell cell = static_next_cell(&cursor, values->type);
        Object target = static_target(dump, cell);
        if (target != NO_OBJECT)
            sink_add(sink, target, cell.type == TYPE_WEAK ? REF_WEAK : 0);
        found |= target == wanted;
    }
    return found;
}

static void note_storage(Scan *scan, const Item *item, uint32_t field)
{
    const Static *dump = &scan->load->dump;
    if (field != NO_FIELD)
        storage_note(scan->storage, static_target(dump, static_cell(dump, &item->values, field)));
}

/* An object's references are its values, a class's statics and superclass, and then its own class. */
static void scan_object(Scan *scan, Object object, const Item *item, RefSink *sink)
{
    const Load *load = scan->load;
    const Static *dump = &load->dump;
    size_t number = layout_number(load, item->id);
    if (number) {
        const Layout *layout = &dump->layouts[number - 1];
        Object super = static_find(dump, layout->super_id);
        Values statics = static_statics(layout);
        bool in_a_field = scan_values(scan, &item->values, super, sink);
        scan_values(scan, &statics, NO_OBJECT, sink);
        if (super != NO_OBJECT && !in_a_field)
            sink_add(sink, super, 0);
        load->builder->class_ids[object] = load->described[number - 1].itself;
    } else {
        scan_values(scan, &item->values, NO_OBJECT, sink);
    }
    Object class = static_find(dump, item->class_id);
    if (class != NO_OBJECT)
        sink_add(sink, class, 0);
}

static void scan_objects(void *context, Object begin, Object end, RefSink *sink)
{
    Scan *scan = context;
    const Load *load = scan->load;
    uint64_t undescribed = 0;
    for (Object object = begin; object < end; object++) {
        Item item = static_item(&load->dump, object);
        size_t number = layout_number(load, item.class_id);
        builder_set_shallow(load->builder, object, item.size);
        load->builder->class_ids[object] = number                   ? load->described[number - 1].instances
                                           : item.tag == TAG_STRING ? scan->unknown_string
                                           : item.tag == TAG_ARRAY  ? scan->unknown_array
                                                                    : scan->unknown_instance;
        undescribed += item.tag == TAG_INSTANCE && !(number && load->described[number - 1].offset);
        if (number) {
            note_storage(scan, &item, load->dump.layouts[number - 1].parts[PART_DATA]);
            note_storage(scan, &item, load->dump.layouts[number - 1].parts[PART_BUCKETS]);
        }
        scan_object(scan, object, &item, sink);
        sink_end_object(sink);
    }
    scan->undescribed += undescribed;
}

static ClassId unknown_class(Builder *builder, const char *name, Role role)
{
    return builder_class(
        builder,
        (Class){.name = builder_text(builder, name), .super = NO_CLASS, .role = role, .origin = ORIGIN_VM});
}

static bool read_objects(Load *load, GError **error)
{
    Builder *builder = load->builder;
    g_autoptr(WaypointLog) waypoints = waypoint_log_new(builder->count);
    auto_pages Bitset *storage = bitset_new(builder->count);
    Scan scan = {.load = load,
                 .unknown_instance = unknown_class(builder, "(unknown)", ROLE_INSTANCE),
                 .unknown_string = unknown_class(builder, "std.core.String", ROLE_STRING),
                 .unknown_array = unknown_class(builder, "(unknown)[]", ROLE_ARRAY),
                 .waypoints = waypoints,
                 .storage = storage};
    if (!builder_scan(builder, load->dump.file.size / sizeof(uint32_t), scan_objects, &scan, load->task,
                      error))
        return false;
    waypoints_put(waypoints, builder->store);
    storage_reclassify(builder, storage);
    if (scan.undescribed)
        builder_limit(builder, "%s object%s of a class that the file does not describe, with unnamed fields.",
                      figure_count(scan.undescribed).text, scan.undescribed == 1 ? " is" : "s are");
    return true;
}

typedef struct {
    const Load *load;
    Bitset *seen;
    NameId kind;
    uint64_t held, holding;
} Roots;

static void add_root(void *context, Cursor item)
{
    Roots *roots = context;
    Object object = static_find(&roots->load->dump, bytes_le32(item.bytes, item.at + 1));
    if (object != NO_OBJECT && bitset_claim(roots->seen, object))
        builder_add_root(roots->load->builder, object, (Root){.kind = roots->kind, .sort = ROOT_VM}, 0);
}

/* What the dynamic half holds is alive, so in this half it is a root. */
static void add_cross_reference(void *context, Cursor item)
{
    Roots *roots = context;
    Builder *builder = roots->load->builder;
    uint32_t dynamic = cursor_le32(&item), id = cursor_le32(&item), direction = cursor_u8(&item);
    roots->holding += direction == STATIC_HOLDS || direction == BOTH_HOLD;
    if (direction != DYNAMIC_HOLDS && direction != BOTH_HOLD)
        return;
    g_autofree char *detail = g_strdup_printf("@%u in the dynamic half", dynamic);
    Root root = {builder_text(builder, "dynamic object"), builder_text(builder, detail), ROOT_NATIVE};
    builder_add_root(builder, static_find(&roots->load->dump, id), root, 0);
    roots->held++;
}

static void add_roots(const Load *load)
{
    Builder *builder = load->builder;
    auto_pages Bitset *seen = bitset_new(builder->count);
    Roots roots = {load, seen, builder_text(builder, "unspecified")};
    records_each(&load->records, TAG_ROOT, add_root, &roots);
    records_each(&load->records, TAG_CROSS_REFERENCE, add_cross_reference, &roots);
    if (roots.held || roots.holding)
        builder_note(builder, "Cross references", "%s from the dynamic half, shown as roots; %s to it",
                     figure_count(roots.held).text, figure_count(roots.holding).text);
    if (roots.held || roots.holding || load->records.hybrid)
        builder_warn(builder, "This is the static half of a hybrid pair. The dynamic objects are in the "
                              "jsheap-PID-TID-MILLIS.rawheap with the same PID and MILLIS.");
}

static void describe(const Load *load)
{
    Builder *builder = load->builder;
    g_autofree char *format = g_strdup_printf("rawheap %.8s", load->dump.file.data);
    builder->facts.format = builder_text(builder, format);
    builder->facts.has =
        HAS_OBJECTS | HAS_VALUES | HAS_TEXT | HAS_LASTING_IDS | (load->dump.name_count ? HAS_FIELD_NAMES : 0);
    builder->facts.incomplete = load->records.cut_short;
    builder->facts.advice = builder_text(
        builder, "Add a leak-rule for the app's own classes, or take two dumps and compare them with diff.");
    builder_field_name(builder, builder_text(builder, "length"));
    builder_note_time(builder, load->records.milliseconds / 1000);
    if (load->records.cut_short)
        builder_warn(builder, "Cut short: %s.",
                     load->dump.name_count
                         ? "the end of the file is missing"
                         : "the end of the file is missing, and with it the classes' fields");
    builder_limit(builder, "A static rawheap has no kinds of root, native sizes or source positions.");
}

static bool run_steps(Load *load, GError **error)
{
    if (!records_parse(&load->records, load->dump.file, error))
        return false;
    static_load_classes(load);
    if (!find_objects(load, error))
        return false;
    add_roots(load);
    describe(load);
    return read_objects(load, error);
}

bool static_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    (void)options;
    Load load = {.builder = builder, .task = task, .dump = {.file = file}};
    bool loaded = run_steps(&load, error);
    records_clear(&load.records);
    g_free(load.described);
    g_clear_pointer(&load.layout_numbers, g_hash_table_unref);
    return loaded;
}
