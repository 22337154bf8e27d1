/* HarmonyOS ArkTS binary dumps, versions 1.0.0 and 2.0.0. */
#include "formats/formats.h"
#include "formats/rawheap/inspect.h"
#include "formats/rawheap/load.h"

static void *attach(const Heap *heap)
{
    const Store *store = heap->store;
    const Dialect *dialect = store_exactly(store, "rawheap.dialect", sizeof(Dialect), 1);
    Raw raw = {
        .file = heap->file,
        .count = heap->count,
        .types = store_exactly(store, "rawheap.types", sizeof(Types), 1),
        .addresses = address_map_attach(store),
        .token_offsets = store_exactly(store, "rawheap.tokens", sizeof(uint32_t), (size_t)heap->count + 1),
        .type_numbers = store_exactly(store, "rawheap.type", 1, heap->count),
        .shapes = store_exactly(store, "rawheap.shape", sizeof(Object), heap->count),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    raw.segments = store_items(store, "rawheap.segments", sizeof(Segment), &raw.segment_count);
    raw.texts = store_items(store, "rawheap.texts", sizeof(Keyed), &raw.text_count);
    raw.bookmarks = store_items(store, "rawheap.bookmarks", sizeof(Bookmark), &raw.bookmark_count);
    if (!dialect || !raw.types || !raw.type_numbers || !raw.shapes || raw.segment_count == 0 ||
        dialect->version != (raw.token_offsets ? 2U : 1U))
        return NULL;
    raw.dialect = *dialect;
    raw.listings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return g_memdup2(&raw, sizeof raw);
}

static void detach(void *state)
{
    g_hash_table_unref(((Raw *)state)->listings);
    g_free(state);
}

static uint64_t id(const Heap *heap, Object object)
{
    const Raw *raw = heap->reader_state;
    return (uint32_t)entry_id(raw, raw_entry(raw, object));
}

static bool text(const Heap *heap, Object object, size_t limit, GString *out)
{
    NameId name = heap_role(heap, object) == ROLE_STRING ? raw_text(heap->reader_state, object) : 0;
    g_string_append_len(out, heap_name(heap, name),
                        (gssize)strnlen(heap_name(heap, name), MIN(limit, G_MAXINT) + 4));
    return name != 0;
}

/* The leak watcher's own dumps have the hash in the id. Any version 1 dump has it in the object, or in an
 * array that it shares with native pointers. */
static uint32_t hash(const Heap *heap, Object object)
{
    const Raw *raw = heap->reader_state;
    uint32_t in_id = (uint32_t)(entry_id(raw, raw_entry(raw, object)) >> 32);
    if (in_id || !raw_type(raw, object)->js_object)
        return in_id;
    Body body = raw_body(raw, object);
    uint64_t word = body_word(&body, raw->types->word.hash);
    if (word_is_pointer(word)) {
        Body array = raw_body(raw, raw_target(raw, word));
        word = body_slot(&array, bytes_le32(array.bytes, 12));
    }
    return word >> 48 == 0xffff ? (uint32_t)word : 0;
}

const Reader rawheap_reader = {
    .name = "rawheap",
    .recognise = container_recognise,
    .claims = container_claims,
    .load = rawheap_load,
    .attach = attach,
    .detach = detach,
    .id = id,
    .link = rawheap_link,
    .fields = rawheap_fields,
    .read_property = rawheap_read_property,
    .outline = rawheap_outline,
    .text = text,
    .identity = id,
    .hash = hash,
};
