#include "formats/rawheap/names.h"

#include "formats/ark_names.h"

enum { ADDRESSES_IN_PIECE = 4096, GRAIN = 16 };

struct Name {
    Bytes text;
    Class parsed;
    bool is_parsed;
};

/* Some of an entry's addresses. One class can have most of a heap's, so entries are split. */
typedef struct {
    Bytes addresses;
    uint32_t entry;
} Piece;

typedef struct {
    Names *names;
    const Piece *pieces;
    pthread_mutex_t lock;
} Reading;

/* An address may be listed twice. The last entry wins, whichever thread comes first. */
static void raise_to(uint32_t *slot, uint32_t entry)
{
    uint32_t seen = 0;
    while (seen < entry &&
           !__atomic_compare_exchange_n(slot, &seen, entry, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static void add_stray(Reading *reading, uint64_t address, uint32_t entry)
{
    GHashTable *strays = reading->names->strays;
    pthread_mutex_lock(&reading->lock);
    if (GPOINTER_TO_UINT(g_hash_table_lookup(strays, GSIZE_TO_POINTER(address))) < entry)
        g_hash_table_insert(strays, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(entry));
    pthread_mutex_unlock(&reading->lock);
}

static void read_pieces(void *context, size_t begin, size_t end)
{
    Reading *reading = context;
    const Load *load = reading->names->load;
    const Raw copy = load->raw, *raw = &copy;
    size_t width = load->container.address_width;
    for (const Piece *piece = reading->pieces + begin; piece < reading->pieces + end; piece++) {
        uint64_t addresses[ADDRESSES_IN_PIECE];
        Object objects[ADDRESSES_IN_PIECE];
        size_t count = piece->addresses.size / width;
        for (size_t i = 0; i < count; i++)
            addresses[i] = raw_address_at(raw, piece->addresses, i * width);
        raw_find_all(raw, addresses, count, objects);
        for (size_t i = 0; i < count; i++)
            if (objects[i] == NO_OBJECT)
                add_stray(reading, addresses[i], piece->entry);
            else
                raise_to(&reading->names->entry_of[objects[i]], piece->entry);
    }
}

Names names_read(const Load *load)
{
    unsigned width = load->container.address_width;
    uint32_t count;
    Cursor cursor = container_names(load->container.names, &count);
    Names names = {load, pages_new(struct Name, (size_t)count + 1), pages_new(uint32_t, load->raw.count),
                   g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    for (uint32_t number = 1; number <= count; number++) {
        NameEntry entry = container_next_name(&cursor, width);
        names.entries[number].text = entry.text;
        for (size_t at = 0; at < entry.addresses.size; at += ADDRESSES_IN_PIECE * width) {
            Piece piece = {bytes_slice(entry.addresses, at, ADDRESSES_IN_PIECE * width), number};
            g_array_append_val(pieces, piece);
        }
    }
    Reading reading = {&names, (const Piece *)(void *)pieces->data, PTHREAD_MUTEX_INITIALIZER};
    task_begin(load->task, "Reading names", pieces->len);
    task_for(load->task, pieces->len, GRAIN, read_pieces, &reading);
    return names;
}

void names_clear(Names *names)
{
    pages_free(names->entries);
    pages_free(names->entry_of);
    g_hash_table_unref(names->strays);
}

Bytes names_text(const Names *names, Object object)
{
    return names->entries[object == NO_OBJECT ? 0 : names->entry_of[object]].text;
}

Bytes names_native_text(const Names *names, uint64_t address)
{
    return names->entries[GPOINTER_TO_UINT(g_hash_table_lookup(names->strays, GSIZE_TO_POINTER(address)))]
        .text;
}

const Class *names_class(Names *names, Object object)
{
    const Raw *raw = &names->load->raw;
    struct Name *name = &names->entries[names->entry_of[object]];
    if (name->text.size == 0 || bytes_are(name->text, "JSObject"))
        return NULL;
    if (!name->is_parsed)
        name->parsed = ark_parse_name(names->load->builder, (const char *)name->text.data, name->text.size);
    name->is_parsed = true;
    if (name->parsed.file || raw_type(raw, object)->role != ROLE_FUNCTION)
        return &name->parsed;
    /* Without debug information a name is bare. So is a native function's, but that is often another's, and
     * only bytecode has constants. */
    Object method = raw_follow(raw, object, raw->types->word.method);
    if (raw_follow(raw, method, raw->types->word.constant_pool) == NO_OBJECT)
        return NULL;
    bool in_module = raw_type(raw, raw_follow(raw, object, raw->types->word.module))->kind == KIND_MODULE;
    name->parsed.origin = in_module ? ORIGIN_APP : ORIGIN_FRAMEWORK;
    return &name->parsed;
}
