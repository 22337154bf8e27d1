/* An object's fields, elements and entries, with their values. */
#include "formats/dart/inspect.h"

enum { RECENT_CLASSES = 256 };

/* Slots of one record, from `first` on. */
typedef struct {
    const Heap *heap;
    const Record *record;
    uint64_t first;
} Run;

static Field make_slot(const void *context, size_t index)
{
    const Run *run = context;
    return (Field){dart_link_of_slot(run->heap, run->record, run->first + index),
                   dart_slot_value(run->heap->reader_state, run->record, run->first + index)};
}

static void offer_slots(const Heap *heap, const Record *record, uint64_t first, uint64_t count,
                        FieldWindow *window)
{
    window_offer_run(window, count, make_slot, &(Run){heap, record, first});
}

/* An isolate lists every static of the program, and most of them were never set. */
static void offer_fields(const Heap *heap, const Record *record, FieldWindow *window)
{
    const Dart *dart = heap->reader_state;
    uint64_t named = record->slot_count - dart_rest_count(record);
    for (uint64_t slot = 0; slot < named; slot++) {
        Field field = make_slot(&(Run){heap, record, 0}, slot);
        bool unset = record->layout->kind == KIND_ISOLATE && field.value.kind == VALUE_UNDEFINED;
        bool no_scope = field.link.kind == LINK_SCOPE && field.value.kind == VALUE_NULL;
        if (!unset && !no_scope && !dart_slot(dart, record->layout, slot)->plumbing)
            window_offer(window, field.link, field.value);
    }
    uint64_t first = named == 0 && dart_record_has_shape(dart, record) ? 1 : named;
    offer_slots(heap, record, first, record->slot_count - first, window);
}

/* NO_INDEX if the field is unboxed, or if its number was lost with the end of the file. */
static int64_t read_count(const Dart *dart, const Record *record, Part part)
{
    Value value = dart_slot_value(dart, record, record->layout->parts[part]);
    return value.kind == VALUE_INTEGER && value.integer >= 0 ? value.integer : NO_INDEX;
}

static int64_t data_length(const Record *record)
{
    return record->tag == DATA_LENGTH ? (int64_t)MIN(record->number, INT64_MAX) : NO_INDEX;
}

/* A map or set that keeps its entries in one list, in the order in which they were added. */
typedef struct {
    const Dart *dart;
    Record data;
    uint64_t stride;
    uint64_t entries; /* deleted ones included; if `counted` is false, spare ones too */
    bool counted;
    int64_t live; /* or NO_INDEX */
} Table;

static Table read_table(const Dart *dart, const Record *record)
{
    Table table = {dart, dart_follow(dart, record, PART_DATA), record->layout->kind == KIND_MAP ? 2 : 1};
    int64_t used = record->tag == DATA_LENGTH ? data_length(record) : read_count(dart, record, PART_USED);
    int64_t deleted = read_count(dart, record, PART_DELETED);
    table.counted = used != NO_INDEX;
    table.entries = MIN((uint64_t)used, dart_rest_count(&table.data)) / table.stride;
    table.live =
        table.counted && (uint64_t)deleted <= table.entries ? (int64_t)table.entries - deleted : NO_INDEX;
    return table;
}

static uint64_t key_slot(const Table *table, uint64_t entry)
{
    return table->data.layout->slot_count + entry * table->stride;
}

static Field make_entry(const void *context, size_t entry)
{
    const Table *table = context;
    Value key = dart_slot_value(table->dart, &table->data, key_slot(table, entry));
    if (table->stride == 1)
        return (Field){link_named(LINK_MEMBER, NULL), key};
    return (Field){link_entry(key), dart_slot_value(table->dart, &table->data, key_slot(table, entry) + 1)};
}

/* Ends a walk that has passed the window, if the number of entries is known without it. */
static bool skip_to_end(FieldWindow *window, int64_t entries)
{
    if (entries == NO_INDEX || window->count < window->end)
        return false;
    window->count = MAX(window->count, (size_t)entries);
    return true;
}

static void offer_table(const Dart *dart, const Record *record, FieldWindow *window)
{
    Table table = read_table(dart, record);
    if ((uint64_t)table.live == table.entries) {
        window_offer_run(window, table.entries, make_entry, &table);
        return;
    }
    for (uint64_t entry = 0; entry < table.entries && !skip_to_end(window, table.live); entry++) {
        /* The key of a deleted entry is the list itself. */
        Object key = dart_target(dart, &table.data, key_slot(&table, entry));
        if (key == table.data.object || (!table.counted && dart_record(dart, key).tag == DATA_NULL))
            continue;
        Field field = window->count < window->first ? (Field){0} : make_entry(&table, entry);
        window_offer(window, field.link, field.value);
    }
}

static int64_t chained_length(const Dart *dart, const Record *record)
{
    int64_t length = read_count(dart, record, PART_USED);
    return length <= dart->count ? length : NO_INDEX;
}

/* The buckets of a HashMap or HashSet hold chains of entries, and those of an Expando one weak entry each. */
static void offer_buckets(const Dart *dart, const Record *record, FieldWindow *window)
{
    Record buckets = dart_follow(dart, record, PART_DATA);
    int64_t length = chained_length(dart, record);
    size_t steps = 0; /* a chain in a corrupt file may be a ring */
    for (uint64_t slot = buckets.layout->slot_count; slot < buckets.slot_count; slot++) {
        for (Record entry = dart_record(dart, dart_target(dart, &buckets, slot));
             entry.layout->parts[PART_KEY] != NO_SLOT; entry = dart_follow(dart, &entry, PART_NEXT)) {
            if (skip_to_end(window, length) || steps++ == dart->count)
                return;
            Value key = dart_slot_value(dart, &entry, entry.layout->parts[PART_KEY]);
            Value value = dart_slot_value(dart, &entry, entry.layout->parts[PART_VALUE]);
            if (record->layout->kind == KIND_HASH_SET)
                window_offer(window, link_named(LINK_MEMBER, NULL), key);
            else if (record->layout->kind == KIND_HASH_MAP || key.kind != VALUE_NULL)
                window_offer(window, link_entry(key), value);
        }
    }
}

static void offer_elements(const Heap *heap, const Record *list, uint64_t length, FieldWindow *window)
{
    offer_slots(heap, list, list->layout->slot_count, MIN(length, dart_rest_count(list)), window);
}

/* The value of an object that is a number or a boolean. */
static void offer_data(const Record *record, FieldWindow *window)
{
    Value value = dart_value(record);
    if (value.kind != VALUE_OBJECT && value.kind != VALUE_UNDEFINED)
        window_offer(window, link_named(LINK_INTERNAL, "value"), value);
}

void dart_fields(const Heap *heap, Object object, bool raw, FieldWindow *window)
{
    const Dart *dart = heap->reader_state;
    Record record = dart_record(dart, object);
    Kind kind = record.layout->kind;
    offer_data(&record, window);
    if (raw) {
        offer_slots(heap, &record, 0, record.slot_count, window);
    } else if (kind == KIND_LIST) {
        offer_elements(heap, &record, UINT64_MAX, window);
    } else if (kind == KIND_GROWABLE) {
        Record data = dart_follow(dart, &record, PART_DATA);
        offer_elements(heap, &data, (uint64_t)data_length(&record), window);
    } else if (kind == KIND_MAP || kind == KIND_SET) {
        offer_table(dart, &record, window);
    } else if (kind == KIND_HASH_MAP || kind == KIND_HASH_SET || kind == KIND_EXPANDO) {
        offer_buckets(dart, &record, window);
    } else {
        offer_fields(heap, &record, window);
    }
}

static int64_t length_of(const Dart *dart, const Record *record)
{
    Kind kind = record->layout->kind;
    if (kind == KIND_MAP || kind == KIND_SET)
        return read_table(dart, record).live;
    if (kind == KIND_HASH_MAP || kind == KIND_HASH_SET)
        return chained_length(dart, record);
    if (record->tag == DATA_LATIN1 || record->tag == DATA_UTF16)
        return (int64_t)MIN(record->number, INT64_MAX);
    return data_length(record);
}

void dart_outline(const Heap *heap, Object object, Outline *outline)
{
    Record record = dart_record(heap->reader_state, object);
    outline->length = length_of(heap->reader_state, &record);
}

static uint32_t find_slot(const Heap *heap, const Layout *layout, const char *name)
{
    const Dart *dart = heap->reader_state;
    for (uint32_t slot = 0; slot < MIN(layout->slot_count, dart->slot_count); slot++)
        if (g_str_equal(heap_name(heap, dart_slot(dart, layout, slot)->name), name))
            return slot;
    return NO_SLOT;
}

/* Records share one class, and each has names of its own. */
static Value read_record_field(const Heap *heap, const Record *record, const char *name)
{
    for (uint64_t slot = 0; slot < record->slot_count; slot++) {
        Link link = dart_link_of_slot(heap, record, slot);
        if (link.kind == LINK_PROPERTY && g_strcmp0(link.name, name) == 0)
            return dart_slot_value(heap->reader_state, record, slot);
    }
    return (Value){.kind = VALUE_ABSENT};
}

void dart_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                        Value *values)
{
    const Dart *dart = heap->reader_state;
    struct {
        uint64_t class_number;
        uint32_t slot;
    } recent[RECENT_CLASSES];
    /* A call for one object clears only one of them. */
    size_t mask = count > 1 ? RECENT_CLASSES - 1 : 0;
    memset(recent, 0xff, (mask + 1) * sizeof *recent);
    bool wants_length = g_str_equal(name, "length");
    for (size_t i = 0; i < count; i++) {
        Record record = dart_record(dart, objects[i]);
        size_t known = record.class_number & mask;
        if (recent[known].class_number != record.class_number) {
            recent[known].class_number = record.class_number;
            recent[known].slot = find_slot(heap, record.layout, name);
        }
        int64_t length = wants_length ? length_of(dart, &record) : NO_INDEX;
        if (recent[known].slot != NO_SLOT)
            values[i] = dart_slot_value(dart, &record, recent[known].slot);
        else if (record.layout->kind == KIND_RECORD)
            values[i] = read_record_field(heap, &record, name);
        else
            values[i] = length == NO_INDEX ? (Value){.kind = VALUE_ABSENT} : value_integer(length);
    }
}
