/* Finds the sub-records of a dump. They have no lengths, so a segment can only be read from its start; but no
 * sub-record spans two segments, so threads take batches of those. */
#include "formats/hprof/load.h"

#include "base/text.h"

enum { TAG_HEAP_INFO = 0xfe };
enum { BATCH_BYTES = 4 << 20, PROGRESS_BYTES = 1 << 20 };

/* Objects are numbered from the batch's first. */
typedef struct {
    size_t first_segment, end_segment;
    uint64_t bytes;
    uint32_t *low_offsets; /* NULL while objects are only counted */
    size_t count;
    GArray *class_objects, *roots, *high_offsets, *heaps;
    size_t damaged_segments;
    uint64_t first_damage;
} Batch;

typedef struct {
    const Load *load;
    Batch *batches;
    _Atomic uint64_t counted;
} Search;

/* Skips a list whose items are a key, a type and perhaps a value. */
static void skip_typed_list(Cursor *cursor, unsigned key_size, bool values, unsigned id_size)
{
    for (unsigned left = cursor_be16(cursor); left > 0 && !cursor->overrun; left--) {
        cursor_take(cursor, key_size);
        unsigned size = type_size(cursor_u8(cursor), id_size);
        if (size == 0)
            cursor->overrun = true;
        else if (values)
            cursor_take(cursor, size);
    }
}

ClassRecord class_record_measure(Bytes from_tag, unsigned id_size)
{
    Cursor cursor = {from_tag};
    ClassRecord record;
    cursor_take(&cursor, class_record_place(CLASS_INSTANCE_SIZE, id_size) + 4);
    skip_typed_list(&cursor, 2, true, id_size);
    record.statics = cursor.at;
    skip_typed_list(&cursor, id_size, true, id_size);
    record.fields = cursor.at;
    skip_typed_list(&cursor, id_size, false, id_size);
    record.size = cursor.overrun ? 0 : cursor.at;
    return record;
}

/* 0 if the sub-record is no object, or a bad one. */
static uint64_t object_record_size(Bytes segment, size_t at, unsigned id_size)
{
    uint64_t header = object_header_size(id_size), length = bytes_be32(segment, at + header);
    unsigned element_size;
    switch (segment.data[at]) {
    case TAG_INSTANCE:
        return header + id_size + 4 + bytes_be32(segment, at + header + id_size);
    case TAG_OBJECT_ARRAY:
        return header + 4 + id_size + length * id_size;
    case TAG_PRIMITIVE_ARRAY:
    case TAG_STRIPPED_ARRAY:
        element_size = type_size(bytes_u8(segment, at + header + 4), 0);
        if (element_size == 0)
            return 0;
        return header + 5 + (segment.data[at] == TAG_PRIMITIVE_ARRAY ? length * element_size : 0);
    case TAG_CLASS:
        return class_record_measure(bytes_slice(segment, at, SIZE_MAX), id_size).size;
    default:
        return 0;
    }
}

/* Starts a run unless the last one has this value. With none before it, the value so far is `initial`. */
static inline void note_run(GArray *runs, uint64_t object, uint32_t value, uint64_t initial)
{
    if ((runs->len ? g_array_index(runs, Keyed, runs->len - 1).item : initial) != value)
        g_array_append_val(runs, ((Keyed){object, value}));
}

static void add_object(Batch *batch, uint64_t offset, uint8_t tag, uint32_t heap)
{
    note_run(batch->high_offsets, batch->count, (uint32_t)(offset >> 32), UINT64_MAX);
    note_run(batch->heaps, batch->count, heap, UINT64_MAX);
    if (tag == TAG_CLASS)
        g_array_append_val(batch->class_objects, (Object){(Object)batch->count});
    batch->low_offsets[batch->count++] = (uint32_t)offset;
}

/* Returns how many bytes made sense. */
static size_t read_segment(const Load *load, Batch *batch, Bytes segment)
{
    unsigned id_size = load->framing.id_size;
    uint64_t start = (uint64_t)(segment.data - load->java.file.data);
    uint32_t heap = HEAP_DEFAULT;
    size_t at = 0, reported = 0;
    while (at < segment.size) {
        uint8_t tag = segment.data[at];
        uint64_t offset = start + at, size = object_record_size(segment, at, id_size);
        bool object = size > 0;
        if (!object)
            size = 1 + (tag == TAG_HEAP_INFO ? 4 + id_size : root_record_size(tag, id_size));
        if (size == 1 || size > segment.size - at)
            break;
        if (!batch->low_offsets)
            batch->count += object;
        else if (object)
            add_object(batch, offset, tag, heap);
        else if (tag == TAG_HEAP_INFO)
            heap = bytes_be32(segment, at + 1);
        else
            g_array_append_val(batch->roots, offset);
        at += size;
        /* Each size depends on the one before, so the processor cannot tell what to fetch. */
        __builtin_prefetch(segment.data + MIN(at + 1024, segment.size));
        if (at - reported >= PROGRESS_BYTES) {
            task_advance(load->task, at - reported);
            reported = at;
            if (task_cancelled(load->task))
                break;
        }
    }
    task_advance(load->task, segment.size - reported);
    return at;
}

/* The smallest is an empty array of primitives. */
static uint64_t most_objects_in(const Load *load, uint64_t bytes)
{
    return bytes / (object_header_size(load->framing.id_size) + 5);
}

static void read_batch(void *context, size_t number, size_t end)
{
    (void)end;
    const Search *search = context;
    const Load *load = search->load;
    Batch batch = search->batches[number];
    batch.low_offsets = g_new(uint32_t, most_objects_in(load, batch.bytes) + 1);
    for (size_t i = batch.first_segment; i < batch.end_segment; i++) {
        Bytes segment = g_array_index(load->framing.segments, Bytes, i);
        size_t understood = read_segment(load, &batch, segment);
        if (understood < segment.size && batch.damaged_segments++ == 0)
            batch.first_damage = (uint64_t)(segment.data - load->java.file.data) + understood;
    }
    search->batches[number] = batch;
}

static void count_batch(void *context, size_t number, G_GNUC_UNUSED size_t end)
{
    Search *search = context;
    Batch batch = search->batches[number];
    for (size_t i = batch.first_segment; i < batch.end_segment && search->counted <= MOST_OBJECTS; i++)
        read_segment(search->load, &batch, g_array_index(search->load->framing.segments, Bytes, i));
    search->counted += batch.count;
}

/* The file states no count. One that has room for too many objects is counted before memory is spent on them.
 */
static bool admit(Search *search, size_t batches, uint64_t bytes, GError **error)
{
    const Load *load = search->load;
    if (most_objects_in(load, bytes) <= MOST_OBJECTS)
        return true;
    task_begin(load->task, "Counting objects", bytes);
    task_each(load->task, batches, count_batch, search);
    return search->counted <= MOST_OBJECTS ||
           failure(error, "has more objects than the limit of %s", figure_count(MOST_OBJECTS).text);
}

static void clear_batch(void *item)
{
    Batch *batch = item;
    g_free(batch->low_offsets);
    g_array_unref(batch->class_objects);
    g_array_unref(batch->roots);
    g_array_unref(batch->high_offsets);
    g_array_unref(batch->heaps);
}

static GArray *make_batches(const GArray *segments, uint64_t *bytes)
{
    GArray *batches = g_array_new(false, false, sizeof(Batch));
    g_array_set_clear_func(batches, clear_batch);
    for (size_t next = 0; next < segments->len;) {
        Batch batch = {.first_segment = next,
                       .class_objects = g_array_new(false, false, sizeof(Object)),
                       .roots = g_array_new(false, false, sizeof(uint64_t)),
                       .high_offsets = g_array_new(false, false, sizeof(Keyed)),
                       .heaps = g_array_new(false, false, sizeof(Keyed))};
        while (next < segments->len && batch.bytes < BATCH_BYTES)
            batch.bytes += g_array_index(segments, Bytes, next++).size;
        batch.end_segment = next;
        *bytes += batch.bytes;
        g_array_append_val(batches, batch);
    }
    return batches;
}

static void join_runs(GArray *runs, const GArray *more, Object first)
{
    for (size_t i = 0; i < more->len; i++)
        note_run(runs, first + g_array_index(more, Keyed, i).key, g_array_index(more, Keyed, i).item, 0);
}

static Runs put_runs(Store *store, const char *name, const GArray *runs)
{
    /* Copied a member at a time, to keep stray bytes of padding out of the index. */
    Keyed *items = pages_new(Keyed, runs->len);
    for (size_t i = 0; i < runs->len; i++) {
        items[i].key = g_array_index(runs, Keyed, i).key;
        items[i].item = g_array_index(runs, Keyed, i).item;
    }
    return (Runs){store_put(store, name, items, runs->len * sizeof *items), runs->len};
}

static void join_batches(Load *load, const GArray *batches)
{
    Java *java = &load->java;
    Store *store = load->builder->store;
    uint32_t *low_offsets = pages_new(uint32_t, java->count);
    g_autoptr(GArray) high_offsets = g_array_new(false, false, sizeof(Keyed));
    g_autoptr(GArray) heaps = g_array_new(false, false, sizeof(Keyed));
    Object first = 0;
    for (size_t i = 0; i < batches->len; i++) {
        const Batch *batch = &g_array_index(batches, Batch, i);
        memcpy(low_offsets + first, batch->low_offsets, batch->count * sizeof *low_offsets);
        join_runs(high_offsets, batch->high_offsets, first);
        join_runs(heaps, batch->heaps, first);
        for (size_t j = 0; j < batch->class_objects->len; j++) {
            Object object = first + g_array_index(batch->class_objects, Object, j);
            g_array_append_val(load->class_objects, object);
        }
        g_array_append_vals(load->roots, batch->roots->data, batch->roots->len);
        if (load->damaged_segments == 0)
            load->first_damage = batch->first_damage;
        load->damaged_segments += batch->damaged_segments;
        first += (Object)batch->count;
    }
    java->low_offsets = store_put(store, "hprof.low-offsets", low_offsets, java->count * sizeof *low_offsets);
    java->high_offsets = put_runs(store, "hprof.high-offsets", high_offsets);
    java->heaps = put_runs(store, "hprof.heaps", heaps);
}

bool hprof_find_objects(Load *load, GError **error)
{
    uint64_t bytes = 0, count = 0;
    g_autoptr(GArray) batches = make_batches(load->framing.segments, &bytes);
    Search search = {load, (Batch *)(void *)batches->data};
    if (!admit(&search, batches->len, bytes, error))
        return false;
    task_begin(load->task, "Finding objects", bytes);
    task_each(load->task, batches->len, read_batch, &search);
    for (size_t i = 0; i < batches->len; i++)
        count += search.batches[i].count;
    if (!task_check(load->task, error) || !builder_set_count(load->builder, count, error))
        return false;
    load->java.count = (Object)count;
    load->java.class_ids = load->builder->class_ids;
    join_batches(load, batches);
    return true;
}
