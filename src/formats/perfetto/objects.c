/* A heap graph's objects. Packets are decoded side by side, twice: first for each object's id, type and
 * number of slots, and then, once every id is known, for its references. */
#include "formats/perfetto/heap_graph.h"

enum {
    OBJECT_ID = 1,
    OBJECT_TYPE = 2,
    OBJECT_SIZE = 3,
    OBJECT_FIELDS = 4,
    OBJECT_TARGETS = 5,
    OBJECT_BASE = 6, /* is added to targets, whatever its name in the .proto file says */
    OBJECT_ID_DELTA = 7,
    OBJECT_REGISTRY_SIZE = 8,
    OBJECT_HEAP = 9,
    OBJECT_INTERNALS = 10,
    OBJECT_BITMAP_ID = 11,
    OBJECT_BITMAP_SOURCE = 12,
    OBJECT_BITMAP_WIDTH = 13,
    OBJECT_BITMAP_HEIGHT = 14,
    OBJECT_VERSION_CODE = 15,
    OBJECT_LAST_FIELD = 15
};

/* Until add_up has run, the byte of an object's heap type holds these two flags as well. */
enum { HEAP_TYPE_BITS = 0x0f, SETS_HEAP_TYPE = 0x10, ID_IS_DELTA = 0x20 };

typedef struct {
    HeapGraph *graph;
    Object *first_objects; /* of each part */
    uint64_t *ids;
    uint8_t *heap_types;
    uint32_t *first_slot;
    Slot *slots;
    pthread_mutex_t lock;
    GArray *numbers;
} Decoding;

/* An object's message, by field number. Only the fields that are marked present are set. */
typedef struct {
    Bytes message;
    uint32_t numbers_present, lists_present;
    bool scattered; /* some list is not in one packed field */
    bool malformed;
    uint64_t numbers[OBJECT_LAST_FIELD + 1];
    Bytes lists[OBJECT_LAST_FIELD + 1];
} Record;

enum { LIST_FIELDS = 1 << OBJECT_FIELDS | 1 << OBJECT_TARGETS | 1 << OBJECT_INTERNALS };

static inline void parse_record(Bytes message, Record *record)
{
    uint32_t numbers = 0, lists = 0, repeated = 0;
    Cursor cursor = {message};
    for (ProtoField field; proto_next(&cursor, &field);) {
        uint64_t number = field.tag >> 3;
        if (number > OBJECT_LAST_FIELD)
            continue;
        if (field.tag == NUMBER_TAG(number)) {
            numbers |= 1U << number;
            record->numbers[number] = field.number;
        } else if (field.tag == BYTES_TAG(number)) {
            repeated |= lists & 1U << number;
            lists |= 1U << number;
            record->lists[number] = field.bytes;
        }
    }
    record->message = message;
    record->numbers_present = numbers;
    record->lists_present = lists;
    record->scattered = (numbers | repeated) & LIST_FIELDS;
    record->malformed = cursor.overrun;
}

static inline bool record_has(const Record *record, unsigned field)
{
    return record->numbers_present >> field & 1;
}

static inline uint64_t record_number(const Record *record, unsigned field)
{
    return record_has(record, field) ? record->numbers[field] : 0;
}

static inline ProtoList record_list(const Record *record, unsigned field)
{
    if (record->scattered)
        return proto_list(record->message, field);
    return (ProtoList){.packed.bytes =
                           record->lists_present >> field & 1 ? record->lists[field] : (Bytes){0}};
}

/* Never more than proto_next_number yields. */
static inline size_t record_length(const Record *record, unsigned field)
{
    size_t length = 0;
    if (record->scattered) {
        uint64_t item;
        for (ProtoList list = proto_list(record->message, field); proto_next_number(&list, &item);)
            length++;
    } else if (record->lists_present >> field & 1) {
        for (size_t at = 0; at < record->lists[field].size; at++)
            length += record->lists[field].data[at] < 0x80;
    }
    return length;
}

static inline bool next_record(Cursor *part, Record *record)
{
    for (ProtoField field; proto_next(part, &field);) {
        if (field.tag == BYTES_TAG(GRAPH_OBJECTS)) {
            parse_record(field.bytes, record);
            return true;
        }
    }
    return false;
}

static void measure_object(Decoding *decoding, Object object, const Record *record)
{
    HeapGraph *graph = decoding->graph;
    uint64_t delta = record_number(record, OBJECT_ID_DELTA), size = record_number(record, OBJECT_SIZE);
    decoding->ids[object] = delta ? delta : record_number(record, OBJECT_ID);
    decoding->heap_types[object] =
        (uint8_t)(MIN(record_number(record, OBJECT_HEAP), HEAP_TYPE_BITS) |
                  (record_has(record, OBJECT_HEAP) ? SETS_HEAP_TYPE : 0) | (delta ? ID_IS_DELTA : 0));
    graph->type_rows[object] = id_table_row(&graph->type_table, record_number(record, OBJECT_TYPE));
    builder_set_shallow(graph->builder, object, size ? size : type_of(graph, object)->object_size);
    size_t slots = record_length(record, OBJECT_TARGETS) + record_length(record, OBJECT_INTERNALS);
    decoding->first_slot[object + 1] = (uint32_t)MIN(slots, UINT32_MAX);
}

static void measure_parts(void *context, size_t begin, size_t end)
{
    Decoding *decoding = context;
    Record record;
    for (size_t part = begin; part < end; part++) {
        Cursor cursor = {dump_part(decoding->graph->load->dump, part)->bytes};
        for (Object object = decoding->first_objects[part];
             object < decoding->first_objects[part + 1] && next_record(&cursor, &record); object++)
            measure_object(decoding, object, &record);
    }
}

/* Ids and heap types carry over from one object to the next, also between packets. Returns the slots in all.
 */
static uint64_t add_up(Decoding *decoding, Object count)
{
    uint8_t *heap_types = decoding->heap_types, heap_type = HEAP_UNKNOWN;
    uint64_t *ids = decoding->ids, id = 0, slots = 0;
    uint32_t *first_slot = decoding->first_slot;
    for (Object object = 0; object < count; object++) {
        ids[object] = id = ids[object] + (heap_types[object] & ID_IS_DELTA ? id : 0);
        if (heap_types[object] & SETS_HEAP_TYPE)
            heap_type = heap_types[object] & HEAP_TYPE_BITS;
        heap_types[object] = heap_type;
        slots += first_slot[object + 1];
        first_slot[object + 1] = (uint32_t)slots;
    }
    return slots;
}

static void copy_ids(void *context, Object begin, Object end, uint64_t *ids)
{
    memcpy(ids, (const uint64_t *)context + begin, (end - begin) * sizeof *ids);
}

/* Ids wait here and are looked up together, so that their misses of the processor's cache overlap. Until then
 * a slot's target holds only its marks. */
enum { BATCH = 256 };

typedef struct {
    const AddressMap *addresses;
    size_t count;
    uint64_t ids[BATCH];
    Slot *slots[BATCH];
    uint64_t missing_targets, malformed_objects;
} Filling;

static void find_targets(Filling *filling)
{
    const AddressMap addresses = *filling->addresses;
    Object targets[BATCH];
    size_t count = filling->count;
    for (size_t i = 0; i < count; i++)
        targets[i] = address_map_find(&addresses, filling->ids[i]);
    for (size_t i = 0; i < count; i++) {
        Slot *slot = filling->slots[i];
        slot->target = targets[i] == NO_OBJECT ? SLOT_MISSING : slot->target | targets[i];
        filling->missing_targets += targets[i] == NO_OBJECT;
    }
    filling->count = 0;
}

static inline void read_targets(Filling *filling, ProtoList list, uint64_t base, Slot *slots, size_t count,
                                uint32_t field)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t id = 0;
        proto_next_number(&list, &id);
        slots[i] = (Slot){id ? 0 : SLOT_NULL, field};
        filling->ids[filling->count] = base + id;
        filling->slots[filling->count] = &slots[i];
        filling->count += id != 0;
        if (filling->count == BATCH)
            find_targets(filling);
    }
}

/* A type's own fields come first, then those of each superclass. */
static void name_by_type(const HeapGraph *graph, const GraphType *type, Slot *slots, size_t count)
{
    const uint32_t *fields = (const uint32_t *)(const void *)graph->type_fields->data;
    for (size_t named = 0;; type = &graph->types[type->inherits]) {
        for (uint32_t at = type->first_field; at < type->end_field && named < count; at++)
            slots[named++].field = fields[at];
        if (named == count || type->inherits == NO_TYPE)
            return;
    }
}

/* False if the object's own names do not pair up with its references. */
static bool name_slots(const HeapGraph *graph, const GraphType *type, const Record *record, Slot *slots,
                       size_t count)
{
    size_t own_names = record_length(record, OBJECT_FIELDS);
    if (own_names == 0 && !type->array && type->kind != TYPE_NO_REFERENCES && type->kind != TYPE_STRING)
        name_by_type(graph, type, slots, count);
    if (own_names != count)
        return own_names == 0;
    ProtoList list = record_list(record, OBJECT_FIELDS);
    uint64_t id;
    for (size_t i = 0; i < count && proto_next_number(&list, &id); i++) {
        uint32_t row = id_table_row(&graph->field_table, id);
        if (graph->fields[row].name || !type->array)
            slots[i].field = row;
    }
    return true;
}

/* As in Perfetto, a soft reference keeps its referent alive. */
static void mark_references(const HeapGraph *graph, const GraphType *type, Slot *slots, size_t count)
{
    if (type->kind != TYPE_WEAK && type->kind != TYPE_FINALIZER && type->kind != TYPE_PHANTOM)
        return;
    for (size_t i = 0; i < count; i++) {
        const FieldRow *field = &graph->fields[slots[i].field];
        slots[i].target |= field->use == FIELD_REFERENT ? REF_WEAK : field->poor ? REF_POOR : 0;
    }
}

static void keep_numbers(Decoding *decoding, Object object, const Record *record)
{
    static const unsigned sources[NUMBER_FIELDS] = {
        [NUMBER_REGISTRY_SIZE] = OBJECT_REGISTRY_SIZE, [NUMBER_BITMAP_ID] = OBJECT_BITMAP_ID,
        [NUMBER_BITMAP_SOURCE] = OBJECT_BITMAP_SOURCE, [NUMBER_BITMAP_WIDTH] = OBJECT_BITMAP_WIDTH,
        [NUMBER_BITMAP_HEIGHT] = OBJECT_BITMAP_HEIGHT, [NUMBER_VERSION_CODE] = OBJECT_VERSION_CODE,
    };
    for (NumberField field = 0; field < NUMBER_FIELDS; field++) {
        unsigned source = sources[field];
        if (!record_has(record, source))
            continue;
        pthread_mutex_lock(&decoding->lock);
        g_array_append_vals(decoding->numbers, &(Number){object, field, (int64_t)record->numbers[source]}, 1);
        pthread_mutex_unlock(&decoding->lock);
    }
}

static void fill_object(Decoding *decoding, Object object, const Record *record, Filling *filling)
{
    const HeapGraph *graph = decoding->graph;
    if (record_has(record, OBJECT_REGISTRY_SIZE) || record->numbers_present >> OBJECT_BITMAP_ID)
        keep_numbers(decoding, object, record);
    filling->malformed_objects += record->malformed;
    size_t all = decoding->first_slot[object + 1] - decoding->first_slot[object];
    if (all == 0)
        return;
    const GraphType *type = type_of(graph, object);
    Slot *slots = decoding->slots + decoding->first_slot[object];
    size_t internals = record_length(record, OBJECT_INTERNALS), count = all - MIN(internals, all);
    read_targets(filling, record_list(record, OBJECT_TARGETS), record_number(record, OBJECT_BASE), slots,
                 count, type->array ? graph->element_field : graph->field_table.count);
    if (internals)
        read_targets(filling, record_list(record, OBJECT_INTERNALS), 0, slots + count, all - count,
                     graph->internal_field);
    filling->malformed_objects += !name_slots(graph, type, record, slots, count) && !record->malformed;
    mark_references(graph, type, slots, count);
}

static void fill_parts(void *context, size_t begin, size_t end)
{
    Decoding *decoding = context;
    Record record;
    Filling filling = {&decoding->graph->addresses};
    for (size_t part = begin; part < end; part++) {
        Cursor cursor = {dump_part(decoding->graph->load->dump, part)->bytes};
        for (Object object = decoding->first_objects[part];
             object < decoding->first_objects[part + 1] && next_record(&cursor, &record); object++)
            fill_object(decoding, object, &record, &filling);
    }
    find_targets(&filling);
    decoding->graph->missing_targets += filling.missing_targets;
    decoding->graph->malformed_objects += filling.malformed_objects;
}

static int compare_numbers(const void *left, const void *right)
{
    const Number *a = left, *b = right;
    return a->object != b->object ? ORDER(a->object, b->object) : ORDER(a->field, b->field);
}

static void put_numbers(HeapGraph *graph, GArray *numbers)
{
    g_array_sort(numbers, compare_numbers);
    graph->columns.number_count = numbers->len;
    graph->columns.numbers = store_put_copy(graph->builder->store, "perfetto.numbers", numbers->data,
                                            numbers->len * sizeof(Number));
}

static bool read_slots(Decoding *decoding, GError **error)
{
    HeapGraph *graph = decoding->graph;
    Columns *columns = &graph->columns;
    Task *task = graph->load->task;
    if (!limits_allow_counts(0, columns->slot_count, error))
        return false;
    graph->addresses = address_map_build(graph->scratch, columns->count, copy_ids, decoding->ids, task,
                                         &graph->repeated_ids);
    if (!task_check(task, error))
        return false;
    g_autoptr(GArray) numbers = decoding->numbers = g_array_new(false, false, sizeof(Number));
    decoding->slots = pages_new(Slot, columns->slot_count);
    task_begin(task, "Reading fields", graph->load->dump->parts->len);
    task_for(task, graph->load->dump->parts->len, 1, fill_parts, decoding);
    columns->slots = store_put(graph->builder->store, "perfetto.slots", decoding->slots,
                               columns->slot_count * sizeof(Slot));
    put_numbers(graph, numbers);
    return task_check(task, error);
}

bool objects_read(HeapGraph *graph, GError **error)
{
    const TraceDump *dump = graph->load->dump;
    Task *task = graph->load->task;
    Store *store = graph->builder->store;
    g_autofree Object *first_objects = g_new0(Object, dump->parts->len + 1);
    uint64_t count = dump->objects;
    for (size_t part = 0; part < dump->parts->len; part++)
        first_objects[part + 1] = first_objects[part] + (Object)dump_part(dump, part)->objects;
    Decoding decoding = {.graph = graph,
                         .first_objects = first_objects,
                         .ids = pages_new(uint64_t, count),
                         .heap_types = pages_new(uint8_t, count),
                         .first_slot = pages_new(uint32_t, count + 1),
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    graph->type_rows = pages_new(uint32_t, count);

    task_begin(task, "Reading objects", dump->parts->len);
    task_for(task, dump->parts->len, 1, measure_parts, &decoding);

    Columns *columns = &graph->columns;
    columns->count = (Object)count;
    columns->slot_count = add_up(&decoding, columns->count);
    columns->ids = store_put(store, "perfetto.ids", decoding.ids, count * sizeof(uint64_t));
    columns->heap_types = store_put(store, "perfetto.heaps", decoding.heap_types, count);
    columns->first_slot =
        store_put(store, "perfetto.slots.first", decoding.first_slot, (count + 1) * sizeof(uint32_t));
    return task_check(task, error) && read_slots(&decoding, error);
}

Object objects_follow(const HeapGraph *graph, Object object, FieldUse use)
{
    /* Many objects may lead to one, so only a class object, with its statics, is searched to the end. */
    enum { MOST_SLOTS = 64 };
    Span span = columns_slots(&graph->columns, object);
    for (uint32_t at = span.begin; at < span.end && (at - span.begin < MOST_SLOTS || use == FIELD_SUPERCLASS);
         at++)
        if (columns_field(&graph->columns, at).use == use)
            return slot_object(graph->columns.slots[at], graph->columns.count);
    return NO_OBJECT;
}
