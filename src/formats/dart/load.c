/* Builds the index. The file has no offsets, so one thread first finds where each record starts, passing over
 * its references without decoding them. All threads then decode those. */
#include "formats/dart/load.h"

#include "base/text.h"
#include "formats/storage.h"

enum { LEAST_OBJECT_BYTES = 4, REPORT_EVERY = 1 << 16, LONGEST_LABEL = 200 };

typedef struct {
    Bytes isolate;
    uint64_t capacity, external;
} Header;

static bool read_header(Cursor *cursor, Header *header, GError **error)
{
    cursor_take(cursor, strlen(DART_MAGIC));
    uint64_t flags = cursor_varint(cursor);
    header->isolate = dart_string(cursor);
    cursor_varint(cursor); /* bytes in use, which are a little more than the objects' */
    header->capacity = cursor_varint(cursor);
    header->external = cursor_varint(cursor);
    if (cursor->overrun)
        return failure(error, "is cut short in its header");
    return flags == 0 ||
           failure(error, "is a Dart snapshot with unknown flags 0x%" G_GINT64_MODIFIER "x", flags);
}

/* The root's record and one for each object. */
static uint64_t read_record_count(Cursor *cursor)
{
    cursor_varint(cursor); /* a bound on the references, which are counted instead */
    return cursor_varint(cursor);
}

Claims dart_claims(Bytes start)
{
    Cursor cursor = {.bytes = start};
    bool known = read_header(&cursor, &(Header){0}, NULL);
    dart_skip_classes(&cursor);
    uint64_t records = read_record_count(&cursor);
    return (Claims){.objects = known && !cursor.overrun ? MAX(records, 1) - 1 : 0, .reference_bytes = 1};
}

static bool check_record(const Dart *dart, const Record *record, uint64_t id, GError **error)
{
    if (record->class_number >= dart->layout_count)
        return failure(error, "is corrupt: object %" G_GUINT64_FORMAT " has a class that is not in the table",
                       id);
    if (record->tag > DATA_NAME)
        return failure(error, "is corrupt: object %" G_GUINT64_FORMAT " has data of unknown type %u", id,
                       (unsigned)record->tag);
    return true;
}

/* Finds up to `room` whole records, and sets the count to how many there were. */
static bool find_records(Load *load, uint64_t *offsets, Object room, GError **error)
{
    Builder *builder = load->builder;
    const Dart dart = load->dart;
    const ClassId *class_ids = (const ClassId *)(void *)load->class_ids->data;
    Cursor cursor = load->cursor;
    Object object = 0;
    task_begin(load->task, "Reading objects", room);
    for (; object < room; object++) {
        offsets[object] = cursor.at;
        Record record = dart_read_record(&dart, &cursor, object);
        dart_skip_numbers(&cursor, record.slot_count);
        if (!check_record(&dart, &record, (uint64_t)object + FIRST_ID, error))
            return false;
        if (cursor.overrun)
            break;
        builder->class_ids[object] = class_ids[record.class_number];
        builder_set_shallow(builder, object, record.size);
        load->slot_total += record.slot_count;
        if (record.layout->kind == KIND_CLOSURE)
            g_array_append_val(load->closures, record.object);
        else if (record.layout->kind == KIND_WEAK_PROPERTY)
            g_array_append_val(load->weak_properties, record.object);
        if (object % REPORT_EVERY == REPORT_EVERY - 1) {
            task_advance(load->task, REPORT_EVERY);
            if (!task_check(load->task, error))
                return false;
        }
    }
    load->cursor = cursor;
    load->dart.count = object;
    return builder_set_count(builder, object, error);
}

static bool read_objects(Load *load, GError **error)
{
    Cursor *cursor = &load->cursor;
    uint64_t records = read_record_count(cursor);
    if (!cursor->overrun && records < FIRST_ID)
        return failure(error, "holds no objects");
    load->root = dart_read_record(&load->dart, cursor, NO_OBJECT);
    dart_skip_numbers(cursor, load->root.slot_count);
    if (!check_record(&load->dart, &load->root, 1, error))
        return false;

    /* A file that was cut short claims more than it holds, so memory goes by its size. */
    load->claimed_objects = MAX(records, 1) - 1;
    uint64_t room = MIN(load->claimed_objects, cursor_left(cursor) / LEAST_OBJECT_BYTES);
    if (!limits_allow_counts(load->claimed_objects, 0, error) ||
        !builder_set_count(load->builder, room, error))
        return false;
    auto_pages uint64_t *offsets = pages_new(uint64_t, room);
    if (!find_records(load, offsets, (Object)room, error))
        return false;
    if (load->dart.count == 0)
        return failure(error, "is cut short before its first object");
    load->dart.offsets = store_put(load->builder->store, "dart.offsets", g_steal_pointer(&offsets),
                                   load->dart.count * sizeof(uint64_t));
    return true;
}

/* Returns the bytes that have an owner. */
static uint64_t read_external_sizes(Load *load)
{
    Cursor *cursor = &load->cursor;
    uint64_t total = 0;
    for (uint64_t left = cursor_varint(cursor); left; left--) {
        Object object = dart_object(&load->dart, cursor_varint(cursor));
        uint64_t bytes = cursor_varint(cursor);
        dart_string(cursor); /* the finalizer's symbol */
        if (cursor->overrun)
            break;
        builder_add_native(load->builder, object, bytes);
        total += object == NO_OBJECT ? 0 : bytes;
    }
    return total;
}

static void read_hashes(Load *load)
{
    Cursor cursor = load->cursor;
    auto_pages uint32_t *hashes = pages_new(uint32_t, load->dart.count);
    cursor_varint(&cursor); /* the root's */
    for (Object object = 0; object < load->dart.count; object++)
        hashes[object] = (uint32_t)cursor_varint(&cursor);
    load->cursor = cursor;
    if (cursor.overrun)
        return;
    store_put(load->builder->store, "dart.hashes", g_steal_pointer(&hashes),
              load->dart.count * sizeof(uint32_t));
    load->builder->facts.has |= HAS_LASTING_IDS;
}

/* Reads what follows the objects, and says what is missing. */
static void read_tail(Load *load, const Header *header)
{
    Builder *builder = load->builder;
    builder->facts.incomplete = true;
    if (load->dart.count < load->claimed_objects) {
        builder_warn(builder,
                     "Cut short: %s of its %s objects are missing, as are native sizes and identity hashes.",
                     figure_count(load->claimed_objects - load->dart.count).text,
                     figure_count(load->claimed_objects).text);
        return;
    }
    uint64_t owned = read_external_sizes(load);
    if (load->cursor.overrun) {
        builder_warn(builder, "Cut short: native sizes and identity hashes are missing.");
        return;
    }
    if (cursor_left(&load->cursor))
        read_hashes(load);
    else
        builder_limit(builder, "It has no identity hashes, so a diff can compare only counts and sizes.");
    builder->facts.incomplete = load->cursor.overrun;
    if (load->cursor.overrun)
        builder_warn(builder, "Cut short: identity hashes are missing.");
    if (header->external > owned)
        builder_limit(builder,
                      "Another %s of native memory has no owner in the file, such as NativeFinalizer's.",
                      figure_size(header->external - owned).text);
}

/* A property whose key was collected is a weak reference to nothing. */
static void add_weak_entries(const Load *load)
{
    const Dart *dart = &load->dart;
    for (size_t i = 0; i < load->weak_properties->len; i++) {
        Record property = dart_record(dart, g_array_index(load->weak_properties, Object, i));
        Record key = dart_follow(dart, &property, PART_KEY);
        if (key.tag != DATA_NULL)
            builder_add_entry(load->builder, property.object, key.object,
                              dart_target(dart, &property, property.layout->parts[PART_VALUE]), 0);
    }
}

static NameId label_of(Builder *builder, const char *prefix, const Record *record)
{
    if (record->tag != DATA_NAME)
        return 0;
    g_autoptr(GString) label = g_string_new(prefix);
    dart_append_text(record, LONGEST_LABEL, label);
    return builder_text(builder, label->str);
}

/* The slices of the VM's roots share one class, and are told apart by their data. */
static void name_slice(Builder *builder, Object slice, NameId name)
{
    Class class = *builder_class_at(builder, builder->class_ids[slice]);
    class.name = name;
    builder->class_ids[slice] = builder_class(builder, class);
}

static void add_root(Builder *builder, const Record *record)
{
    Root root = {.kind = builder_text(builder, "VM"), .sort = ROOT_VM};
    if (record->layout->kind == KIND_ISOLATE) {
        root.kind = builder_text(builder, "isolate");
        root.detail = label_of(builder, "port ", record);
    } else if (record->layout->kind == KIND_ROOT_GROUP) {
        NameId name = label_of(builder, "", record);
        if (name)
            name_slice(builder, record->object, name);
        if (g_str_equal(builder_name_text(builder, name), "api state"))
            root = (Root){.kind = builder_text(builder, "persistent handle"), .sort = ROOT_NATIVE};
    }
    builder_add_root(builder, record->object, root, 0);
}

/* Returns the VM's object store, or NO_OBJECT. */
static Object add_roots(const Load *load, const Header *header)
{
    Cursor cursor = {.bytes = load->dart.file, .at = load->root.slots_at};
    Object object_store = NO_OBJECT;
    size_t isolates = 0;
    for (uint64_t slot = 0; slot < load->root.slot_count; slot++) {
        Record record = dart_record(&load->dart, dart_object(&load->dart, dart_number(&cursor)));
        add_root(load->builder, &record);
        isolates += record.layout->kind == KIND_ISOLATE;
        if (record.layout->parts[PART_RECORD_NAMES] != NO_SLOT)
            object_store = record.object;
    }
    int length = (int)MIN(header->isolate.size, LONGEST_LABEL);
    if (isolates > 1)
        builder_note(load->builder, "Isolates", "%.*s and %zu more, sharing one heap", length,
                     header->isolate.data, isolates - 1);
    else if (length)
        builder_note(load->builder, "Isolate", "%.*s", length, header->isolate.data);
    return object_store;
}

typedef struct {
    const Dart *dart;
    WaypointLog *waypoints;
    Bitset *storage; /* what containers keep their contents in */
} Scan;

static bool has_storage(Kind kind)
{
    return kind == KIND_GROWABLE || kind == KIND_MAP || kind == KIND_SET || kind == KIND_HASH_MAP ||
           kind == KIND_HASH_SET || kind == KIND_EXPANDO;
}

static void scan_references(void *context, Object begin, Object end, RefSink *sink)
{
    Scan *scan = context;
    const Dart dart = *scan->dart;
    for (Object object = begin; object < end; object++) {
        Cursor cursor = {.bytes = dart.file, .at = dart.offsets[object]};
        Record record = dart_read_record(&dart, &cursor, object);
        size_t first = sink->count;
        for (uint64_t index = 0; index < record.slot_count; index++) {
            if (G_UNLIKELY(index % WAYPOINT_STRIDE == 0 && index > 0))
                waypoint_log_add(scan->waypoints,
                                 (Waypoint){cursor.at, index, object, (uint32_t)(sink->count - first)});
            Object target = dart_object(&dart, dart_number(&cursor));
            const Slot *slot = dart_slot(&dart, record.layout, index);
            if (target != NO_OBJECT && !slot->omitted)
                sink_add(sink, target, slot->marks);
        }
        sink_end_object(sink);
        if (has_storage(record.layout->kind))
            storage_note(scan->storage, dart_target(&dart, &record, record.layout->parts[PART_DATA]));
    }
}

static bool read_references(Load *load, GError **error)
{
    Builder *builder = load->builder;
    g_autoptr(WaypointLog) waypoints = waypoint_log_new(builder->count);
    auto_pages Bitset *storage = bitset_new(builder->count);
    Scan scan = {&load->dart, waypoints, storage};
    if (!builder_scan(builder, load->slot_total, scan_references, &scan, load->task, error))
        return false;
    load->dart.waypoints = waypoints_put(waypoints, builder->store);
    storage_reclassify(builder, storage);
    return true;
}

static void describe(Builder *builder, const Header *header)
{
    builder->facts.format = builder_text(builder, "Dart heap snapshot");
    builder->facts.has |= HAS_OBJECTS | HAS_FIELD_NAMES | HAS_VALUES | HAS_TEXT;
    builder->facts.advice = builder_text(
        builder, "The built-in rules test Flutter's State and Element. For other leaks, take two "
                 "snapshots of one process and compare them with diff.");
    builder_field_name(builder, builder_text(builder, "length"));
    builder_note(builder, "Heap capacity", "%s", figure_size(header->capacity).text);
    builder_limit(builder,
                  "Strings keep only their first 128 characters. Typed data and unboxed numbers have "
                  "no contents.");
    builder_limit(builder,
                  "A Dart snapshot has no superclasses, source lines or names of captured variables.");
}

bool dart_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    (void)options;
    g_autoptr(GArray) class_ids = g_array_new(false, false, sizeof(ClassId));
    g_autoptr(GArray) closures = g_array_new(false, false, sizeof(Object));
    g_autoptr(GArray) weak_properties = g_array_new(false, false, sizeof(Object));
    Load load = {.builder = builder,
                 .task = task,
                 .dart = {.file = file},
                 .cursor = {.bytes = file},
                 .class_ids = class_ids,
                 .closures = closures,
                 .weak_properties = weak_properties};
    Header header;
    if (!read_header(&load.cursor, &header, error) || !dart_load_classes(&load, error) ||
        !read_objects(&load, error))
        return false;
    read_tail(&load, &header);
    add_weak_entries(&load);
    Record object_store = dart_record(&load.dart, add_roots(&load, &header));
    if (!read_references(&load, error))
        return false;
    dart_name_closures(&load);
    dart_name_record_fields(&load, &object_store);
    describe(builder, &header);
    return true;
}
