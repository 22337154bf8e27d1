#include "formats/rawheap/references.h"

#include "formats/rawheap/load.h"

/* Words that look like pointers, and are no references of the object's own. */
typedef struct {
    Shape shape;        /* its raw numbers */
    size_t first_entry; /* the word of a weak table's first key, whose values are the builder's; else 0 */
} Exceptions;

static Exceptions exceptions_of(const Raw *raw, Object object)
{
    const Type *type = raw_type(raw, object);
    Exceptions exceptions = {0};
    if (type->kind == KIND_WEAK_TABLE && raw->dialect.weak_entries)
        exceptions.first_entry = FIRST_SLOT + table_of_collection(raw, object, true).first;
    else if (type->js_object && raw->dialect.version == 1)
        exceptions.shape = shape_read(raw, raw_shape(raw, object));
    return exceptions;
}

static Exceptions *if_any(Exceptions *exceptions)
{
    return exceptions->first_entry || exceptions->shape.count ? exceptions : NULL;
}

static bool is_exception(Exceptions *exceptions, size_t word)
{
    if (exceptions->first_entry)
        return word >= exceptions->first_entry && (word - exceptions->first_entry) % 3 == 1;
    size_t property = word - exceptions->shape.first_inline;
    return property < exceptions->shape.count &&
           shape_place(&exceptions->shape, (uint32_t)property).stored != STORED_TAGGED;
}

/* Words that look like pointers. `places` may be NULL. Both need room for one more than is found. */
typedef struct {
    uint64_t *words;
    uint32_t *places;
    size_t count;
} Pointers;

/* Whether a word is a pointer is hard to predict, so each is stored and only the count depends on it. */
G_ALWAYS_INLINE static inline void add_if(Pointers *found, bool is_pointer, uint64_t word, size_t place)
{
    found->words[found->count] = word;
    if (found->places)
        found->places[found->count] = (uint32_t)place;
    found->count += is_pointer;
}

G_ALWAYS_INLINE static inline void gather_tokens(Body *body, size_t begin, size_t end, Pointers *found)
{
    const Raw *raw = body->raw;
    body_seek_token(body, begin);
    /* Reading from the file, not the body, keeps the last tokens of each object from being a special case. */
    uint64_t start = (uint64_t)(body->bytes.data - raw->file.data), at = start + body->next_token;
    for (size_t place = begin; place < end; place++) {
        uint32_t token = (uint32_t)token_bytes(raw->file, at);
        size_t length = token_length((uint8_t)token);
        at += length;
        add_if(found, (length == 4) & (at <= start + body->bytes.size), raw_widen(raw, token), place);
    }
    body->next_word = end;
    body->next_token = at - start;
}

/* Finds the pointers in the stretch that starts at this word, leaving out that to the hidden class. */
G_ALWAYS_INLINE static inline void gather(Body *body, size_t stretch, Exceptions *exceptions, Pointers *found)
{
    const Type *type = raw_type(body->raw, body->object);
    size_t begin = MAX(stretch, type->array ? FIRST_SLOT : 1);
    size_t end = type->opaque ? 0 : MIN(body->words, stretch + STRETCH);
    if (begin >= end)
        return;
    if (body->raw->dialect.version == 2) {
        gather_tokens(body, begin, end, found);
        return;
    }
    for (size_t place = begin; place < end; place++) {
        uint64_t word = bytes_le64(body->bytes, place * 8);
        bool excepted = G_UNLIKELY(exceptions != NULL) && is_exception(exceptions, place);
        add_if(found, word_is_pointer(word) & !excepted, word, place);
    }
}

size_t raw_word_of_ref(const Raw *raw, Object object, uint32_t ordinal)
{
    Body body = raw_body(raw, object);
    Bookmark mark = body.words > STRETCH ? raw_bookmark(raw, object, SIZE_MAX, ordinal) : (Bookmark){0};
    uint32_t refs = mark.word ? mark.refs : raw_shape(raw, object) != NO_OBJECT;
    if (ordinal < refs)
        return 0;
    uint64_t words[STRETCH + 1];
    uint32_t places[STRETCH + 1];
    Pointers found = {words, places, 0};
    Exceptions exceptions = exceptions_of(raw, object);
    gather(&body, mark.word, if_any(&exceptions), &found);
    for (size_t i = 0; i < found.count; i++)
        if (raw_target(raw, words[i]) != NO_OBJECT && refs++ == ordinal)
            return places[i];
    return 0;
}

typedef struct {
    const Load *load;
    pthread_mutex_t lock;
    GArray *bookmarks;
} Scan;

enum { BATCH = 1024 };

/* Pointers are looked up many at a time, so that their cache misses overlap. */
typedef struct {
    uint64_t words[BATCH + STRETCH + 2];
    /* Where each object's pointers end among the words, for the objects that are complete. */
    uint16_t ends[BATCH + STRETCH + 2];
    size_t objects;
} Batch;

/* A pointer has this bit clear, so a batch can use it. */
enum { POOR_BIT = 2 };

static void flush(const Raw *raw, Batch *batch, size_t count, RefSink *sink)
{
    while (sink->room - sink->count <= count)
        sink_grow(sink);
    Object targets[G_N_ELEMENTS(batch->words)];
    raw_find_all(raw, batch->words, count, targets);
    RefId kept[G_N_ELEMENTS(batch->words) + 1];
    Ref *items = sink->items;
    size_t total = sink->count;
    for (size_t i = 0; i < count; i++) {
        static const Ref marks[] = {0, REF_WEAK, REF_POOR, REF_WEAK};
        kept[i] = (RefId)total;
        items[total] = targets[i] | marks[batch->words[i] & 3];
        total += targets[i] != NO_OBJECT;
    }
    kept[count] = (RefId)total;
    for (size_t i = 0; i < batch->objects; i++) {
        sink->count = kept[batch->ends[i]];
        sink_end_object(sink);
    }
    sink->count = total;
    batch->objects = 0;
}

G_ALWAYS_INLINE static inline void gather_marked(Body *body, size_t stretch, Exceptions *exceptions,
                                                 Pointers *found)
{
    size_t first = found->count;
    gather(body, stretch, exceptions, found);
    if (G_UNLIKELY(raw_type(body->raw, body->object)->poor))
        for (size_t i = first; i < found->count; i++)
            found->words[i] |= POOR_BIT;
}

/* An object that is long or has exceptions, after its hidden class. The batch is empty before and after. */
static void scan_unusual(Scan *scan, Object object, Batch *batch, RefSink *sink)
{
    const Raw *raw = &scan->load->raw;
    Body body = raw_body(raw, object);
    Exceptions exceptions = exceptions_of(raw, object);
    size_t first_ref = sink->count - (raw_shape(raw, object) != NO_OBJECT);
    for (size_t stretch = 0; stretch < body.words && !raw_type(raw, object)->opaque; stretch += STRETCH) {
        if (stretch) {
            Bookmark mark = {object, (uint32_t)stretch, (uint32_t)(sink->count - first_ref),
                             (uint32_t)body.next_token};
            pthread_mutex_lock(&scan->lock);
            g_array_append_val(scan->bookmarks, mark);
            pthread_mutex_unlock(&scan->lock);
        }
        Pointers found = {.words = batch->words};
        gather_marked(&body, stretch, if_any(&exceptions), &found);
        flush(raw, batch, found.count, sink);
    }
}

static void scan_range(void *context, Object begin, Object end, RefSink *sink)
{
    Scan *scan = context;
    const Load *load = scan->load;
    const Raw copy = load->raw, *raw = &copy;
    const Segment *segment = raw->segments;
    Batch batch;
    batch.objects = 0;
    Pointers found = {.words = batch.words};
    for (Object object = begin; object < end; object++) {
        segment = raw_segment_from(raw, segment, object);
        Body body = segment_body(raw, segment, object);
        Object shape = raw_shape(raw, object);
        add_if(&found, shape != NO_OBJECT, body_shape_word(&body), 0);
        if (G_UNLIKELY(body.words > STRETCH || raw_type(raw, object)->kind == KIND_WEAK_TABLE ||
                       (shape != NO_OBJECT && bitset_has(load->raw_shapes, shape)))) {
            flush(&load->raw, &batch, found.count, sink);
            found.count = 0;
            scan_unusual(scan, object, &batch, sink);
        } else {
            gather_marked(&body, 0, NULL, &found);
        }
        batch.ends[batch.objects++] = (uint16_t)found.count;
        if (found.count >= BATCH || batch.objects == BATCH || object + 1 == end) {
            flush(&load->raw, &batch, found.count, sink);
            found.count = 0;
        }
    }
}

static int compare_bookmarks(const void *left, const void *right)
{
    const Bookmark *a = left, *b = right;
    return a->object != b->object ? ORDER(a->object, b->object) : ORDER(a->word, b->word);
}

bool load_references(Load *load, uint64_t words, GError **error)
{
    g_autoptr(GArray) bookmarks = g_array_new(false, false, sizeof(Bookmark));
    Scan scan = {load, PTHREAD_MUTEX_INITIALIZER, bookmarks};
    if (!builder_scan(load->builder, words, scan_range, &scan, load->task, error))
        return false;
    g_array_sort(bookmarks, compare_bookmarks);
    store_put_copy(load->builder->store, "rawheap.bookmarks", bookmarks->data,
                   bookmarks->len * sizeof(Bookmark));
    return true;
}
