/* Opens a sample whose stores are damaged behind their checksums. The input is a byte that picks the sample,
 * and a list of Damages. */
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "fuzz/wrap.h"
#include "heap/cache.h"
#include "support/support.h"

#include <stdio.h>
#include <sys/mman.h>

typedef struct {
    uint8_t column; /* among those of all the sample's stores */
    uint8_t how;
    uint16_t place;
    uint32_t value;
} Damage;

enum { SET_WORD, ADD_TO_WORD, COPY_WORD, SET_BYTE, FILL_WORDS, RESIZE, DAMAGE_KINDS };

typedef struct {
    const char *key, *name; /* interned */
    GBytes *bytes;
} SoundColumn;

static GArray *sound_columns[SAMPLES];

/* While a sample's columns are being collected: where they go, and the key of each store. */
static GArray *collected;
static GHashTable *keys;

/* While an input is being tried. */
static const GArray *columns;
static Bytes damages;
static bool only_the_index; /* is cached, so that findings and trees are made from its damaged columns */

WRAP(Store *, store_new, const char *folder, const char *key)
{
    Store *store = REAL(store_new)(collected || columns ? NULL : folder, key);
    if (collected)
        g_hash_table_insert(keys, store, folder ? (void *)g_intern_string(key) : NULL);
    return store;
}

static void collect(const Store *store, const char *name, const void *data, size_t size)
{
    const char *key = collected ? g_hash_table_lookup(keys, store) : NULL;
    if (key)
        g_array_append_vals(collected, &(SoundColumn){key, g_intern_string(name), g_bytes_new(data, size)},
                            1);
}

WRAP(const void *, store_put, Store *store, const char *name, void *pages, size_t size)
{
    collect(store, name, pages, size);
    return REAL(store_put)(store, name, pages, size);
}

WRAP(const void *, store_put_copy, Store *store, const char *name, const void *data, size_t size)
{
    collect(store, name, data, size);
    return REAL(store_put_copy)(store, name, data, size);
}

static void inflict(Damage damage, GArray *bytes)
{
    uint32_t *words = (uint32_t *)(void *)bytes->data;
    size_t count = bytes->len / sizeof *words, at = count ? damage.place % count : 0;
    switch (count ? damage.how % DAMAGE_KINDS : RESIZE) {
    case SET_WORD:
        words[at] = damage.value;
        break;
    case ADD_TO_WORD:
        words[at] += (uint32_t)(int8_t)damage.value;
        break;
    case COPY_WORD:
        words[at] = words[damage.value % count];
        break;
    case SET_BYTE:
        bytes->data[damage.place % bytes->len] = (char)damage.value;
        break;
    case FILL_WORDS:
        while (at < count)
            words[at++] = damage.value;
        break;
    default:
        g_array_set_size(bytes, damage.place % (bytes->len + 64));
    }
}

static void inflict_all(size_t column, size_t column_count, GArray *bytes)
{
    for (size_t at = 0; bytes_has(damages, at, sizeof(Damage)); at += sizeof(Damage)) {
        Damage damage;
        memcpy(&damage, damages.data + at, sizeof damage);
        if (damage.column % column_count == column)
            inflict(damage, bytes);
    }
}

static GArray *copy_of(const void *data, size_t size)
{
    return g_array_append_vals(g_array_new(false, true, 1), data, (unsigned)size);
}

WRAP(Store *, store_open, const char *folder, const char *key)
{
    if (!columns)
        return REAL(store_open)(folder, key);
    Store *store = NULL;
    for (size_t i = 0; folder && i < columns->len; i++) {
        const SoundColumn *column = &g_array_index(columns, SoundColumn, i);
        if (!g_str_equal(column->key, key) ||
            (only_the_index && column->key != g_array_index(columns, SoundColumn, 0).key))
            continue;
        g_autoptr(GArray) bytes =
            copy_of(g_bytes_get_data(column->bytes, NULL), g_bytes_get_size(column->bytes));
        inflict_all(i, columns->len, bytes);
        store = store ? store : store_new(NULL, key);
        store_put_copy(store, column->name, bytes->data, bytes->len);
    }
    return store;
}

/* The folder is never made: it is enough that the program believes in a cache. */
static bool open_cached(Session *session, Sample sample)
{
    return harness_open(session, sample_path(sample), 0, scratch_path("no-cache"));
}

static const GArray *columns_of(Sample sample)
{
    if (!sound_columns[sample]) {
        g_autoptr(Session) session = harness_session();
        keys = g_hash_table_new(NULL, NULL);
        collected = g_array_new(false, false, sizeof(SoundColumn));
        if (!open_cached(session, sample))
            g_error("a sample does not load");
        for (TreeKind kind = 0; kind < TREE_KINDS; kind++)
            findings_tree(session->state->findings, kind, session->task, NULL);
        sound_columns[sample] = g_steal_pointer(&collected);
        g_hash_table_unref(keys);
    }
    return sound_columns[sample];
}

/* The same damage, done to a store's file, where the checksums must catch it. */
static void try_file(void)
{
    static const char key[] = "key", text[] = "a column";
    static char *path, *sound;
    static size_t size;
    if (!path) {
        /* Saving lays the file over the column, which must therefore be a true page, and is never freed. */
        static Store *volatile saved;
        void *page = mmap(NULL, sizeof text, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        saved = store_new(scratch_path(""), key);
        store_put(saved, "text", memcpy(page, text, sizeof text), sizeof text);
        store_finish(saved);
        path = cache_path(scratch_path(""), key, CACHE_INDEX);
        g_file_get_contents(path, &sound, &size, NULL);
    }
    g_autoptr(GArray) file = copy_of(sound, size);
    inflict_all(0, 1, file);
    g_autofree char *seal = cache_path(scratch_path(""), key, CACHE_SEAL);
    remove(seal);
    remove(path);
    g_file_set_contents_full(path, file->len ? file->data : "", file->len, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    g_autoptr(Store) store = store_open(scratch_path(""), key);
    const void *found = store ? store_exactly(store, "text", 1, sizeof text) : text;
    if (!found || memcmp(found, text, sizeof text) != 0)
        g_error("a damaged store was opened");
}

void fuzz_index(Bytes input)
{
    Sample sample = bytes_u8(input, 0) % (SAMPLES + 1);
    only_the_index = bytes_u8(input, 0) >= 0x80;
    damages = bytes_slice(input, 1, input.size);
    if (sample == SAMPLES) {
        try_file();
        return;
    }
    columns = columns_of(sample);
    g_autoptr(Session) session = harness_session();
    if (open_cached(session, sample))
        harness_tour(session);
    columns = NULL;
}
