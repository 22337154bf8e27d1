#include "formats/rawheap/listing.h"

enum { WORTH_KEEPING = 1024, AGE_SHIFT = 9, AGE_MASK = 0xfffff };

static void add(GArray *listing, size_t item)
{
    g_array_append_vals(listing, &(uint32_t){(uint32_t)item}, 1);
}

static void list_slots(const Raw *raw, Object storage, GArray *listing)
{
    Body body = raw_body(raw, storage);
    for (size_t slot = 0; slot < body_slots(&body); slot++) {
        uint64_t word = body_slot(&body, slot);
        if (word != WORD_HOLE && word != WORD_UNKNOWN && word != 0)
            add(listing, slot);
    }
}

/* Version 2 drops weak and primitive keys, so there a value can be all that shows an entry. */
static bool entry_is_present(Table *table, size_t entry, bool dictionary)
{
    uint64_t key = table_word(table, entry, 0);
    if (key == WORD_UNKNOWN)
        return table->stride > 2 && word_is_pointer(table_word(table, entry, 1));
    if (!dictionary)
        return key != WORD_HOLE;
    return (key >> 48 || word_is_pointer(key)) && dictionary_value(table, entry).kind != VALUE_ABSENT;
}

static void list_dictionary(const Raw *raw, Object storage, bool elements, GArray *listing)
{
    Table table = table_of_dictionary(raw, storage);
    g_autofree Keyed *order = g_new(Keyed, table.used);
    size_t count = 0;
    for (size_t entry = 0; entry < table.used; entry++) {
        /* The sum wraps for integers, which puts them before doubles, the larger indexes. */
        uint64_t index = table_word(&table, entry, 0) + (UINT64_C(1) << 48);
        if (entry_is_present(&table, entry, true))
            order[count++] = (Keyed){elements ? index : table_word(&table, entry, 2) >> AGE_SHIFT & AGE_MASK,
                                     (uint32_t)entry};
    }
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
        add(listing, order[i].item);
}

static void list_table(const Raw *raw, Object storage, bool map, GArray *listing)
{
    Table table = table_of_collection(raw, storage, map);
    for (size_t entry = 0; entry < table.used; entry++)
        if (entry_is_present(&table, entry, false))
            add(listing, entry);
}

static void add_nodes_in(const Raw *raw, Object holder, size_t first_word, GHashTable *seen, GArray *listing)
{
    Body body = raw_body(raw, holder);
    for (size_t word = first_word; word < body.words; word++) {
        Object node = raw_target(raw, body_word(&body, word));
        if (raw_type(raw, node)->kind == KIND_NODE && g_hash_table_add(seen, GUINT_TO_POINTER(node)))
            add(listing, node);
    }
}

static void list_nodes(const Raw *raw, Object storage, GArray *listing)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_nodes_in(raw, storage, FIRST_SLOT, seen, listing);
    for (size_t i = 0; i < listing->len; i++)
        add_nodes_in(raw, g_array_index(listing, uint32_t, i), raw->types->word.node_value + 1U, seen,
                     listing);
}

static void list_handlers(const Raw *raw, Object storage, GArray *listing)
{
    Body queue = raw_body(raw, storage);
    for (size_t slot = 0; slot < body_slots(&queue); slot++) {
        Object reaction = raw_target(raw, body_slot(&queue, slot));
        Object handler = raw_follow(raw, reaction, raw->types->word.handler);
        if (raw_type(raw, reaction)->kind == KIND_REACTION && handler != NO_OBJECT)
            add(listing, handler);
    }
}

static GArray *make_listing(const Raw *raw, Object storage, Listed what)
{
    GArray *listing = g_array_new(false, false, sizeof(uint32_t));
    if (what == LISTED_SLOTS)
        list_slots(raw, storage, listing);
    else if (what == LISTED_BY_AGE || what == LISTED_BY_INDEX)
        list_dictionary(raw, storage, what == LISTED_BY_INDEX, listing);
    else if (what == LISTED_MAP || what == LISTED_SET)
        list_table(raw, storage, what == LISTED_MAP, listing);
    else if (what == LISTED_NODES)
        list_nodes(raw, storage, listing);
    else
        list_handlers(raw, storage, listing);
    return listing;
}

GArray *listing_of(Raw *raw, Object storage, Listed what)
{
    if (raw_body(raw, storage).words < WORTH_KEEPING)
        return make_listing(raw, storage, what);
    void *key = GUINT_TO_POINTER(storage * LISTED_COUNT + what);
    pthread_mutex_lock(&raw->lock);
    GArray *listing = g_hash_table_lookup(raw->listings, key);
    if (!listing)
        g_hash_table_insert(raw->listings, key, listing = make_listing(raw, storage, what));
    pthread_mutex_unlock(&raw->lock);
    return g_array_ref(listing);
}
