#include "symbols/name_cache.h"

#include "base/json_text.h"
#include "symbols/unit.h"

#include <xxhash.h>

/* One of the originals of an obfuscated name. */
typedef struct Original {
    char *name;
    uint32_t first, last; /* a function's lines; 0 for anything else */
    bool top_level;
    struct Original *next;
} Original;

static void free_originals(void *first)
{
    for (Original *original = first, *next; original; original = next) {
        next = original->next;
        g_free(original->name);
        g_free(original);
    }
}

static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    guint64 number;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT32_MAX, &number, NULL))
        return 0;
    *colon = '\0';
    return (uint32_t)number;
}

/* Keys are `scope#scope#name`, with `:first:last` on functions. */
static void add_originals(GHashTable *names, Bytes table)
{
    Cursor cursor = {.bytes = table};
    for (Bytes key, value; json_text_next_member(&cursor, &key, &value);) {
        g_autofree char *path = json_text_string(key), *obfuscated = json_text_string(value);
        if (!path || !obfuscated)
            continue;
        Original *original = g_new0(Original, 1);
        original->last = cut_number(path);
        original->first = cut_number(path);
        const char *scope_end = strrchr(path, '#');
        original->name = g_strdup(scope_end ? scope_end + 1 : path);
        original->top_level = scope_end == path;
        Original *head = g_hash_table_lookup(names, obfuscated);
        if (head) {
            original->next = head->next;
            head->next = original;
        } else {
            g_hash_table_insert(names, g_steal_pointer(&obfuscated), original);
        }
    }
}

static GHashTable *decode(Bytes text)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_originals);
    add_originals(names, json_text_member(text, "IdentifierCache"));
    add_originals(names, json_text_member(text, "MemberMethodCache"));
    return names;
}

#define NO_FIT UINT64_MAX

/* Lower for a likelier original: the innermost function around the line, then a top-level name such as a
 * class's, then any other. */
static uint64_t misfit(const Original *original, uint32_t line)
{
    if (line == 0)
        return !original->top_level && !original->last;
    if (!original->last)
        return (UINT64_C(1) << 32) + !original->top_level;
    return line >= original->first && line <= original->last ? original->last - original->first : NO_FIT;
}

const char *file_names_original(FileNames *file, const char *name, uint32_t line)
{
    if (g_once_init_enter(&file->decoded))
        g_once_init_leave(&file->decoded, decode(file->text));
    const char *best = NULL;
    uint64_t least = NO_FIT;
    for (const Original *original = g_hash_table_lookup(file->decoded, name); original;
         original = original->next) {
        uint64_t rank = misfit(original, line);
        if (rank < least)
            best = original->name;
        else if (rank == least && g_strcmp0(best, original->name) != 0)
            best = NULL;
        least = MIN(least, rank);
    }
    return best;
}

static void add_properties(NameCache *cache, Bytes table)
{
    Cursor cursor = {.bytes = table};
    for (Bytes key, value; json_text_next_member(&cursor, &key, &value);) {
        g_autofree char *real = json_text_string(key), *obfuscated = json_text_string(value);
        if (!real || !obfuscated)
            continue;
        bool shared = g_hash_table_contains(cache->real, obfuscated);
        g_hash_table_insert(cache->real, g_strdup(obfuscated), shared ? NULL : g_strdup(real));
        g_hash_table_insert(cache->obfuscated, g_steal_pointer(&real), g_steal_pointer(&obfuscated));
    }
}

/* A module may lie in any folder of the project, while a dump starts a path at the module. */
static void index_file(GHashTable *table, const char *path, FileNames *file)
{
    char *stem = unit_stem(path);
    const char *module_end = strstr(stem, "/src/");
    const char *slash = module_end ? g_strrstr_len(stem, module_end - stem, "/") : NULL;
    if (slash && !g_hash_table_contains(table, slash + 1))
        g_hash_table_insert(table, g_strdup(slash + 1), file);
    g_hash_table_insert(table, stem, file);
}

static void add_file(NameCache *cache, const char *source, Bytes text)
{
    g_autofree char *compiled = json_text_string(json_text_member(text, "obfName"));
    if (!compiled && !json_text_member(text, "IdentifierCache").size &&
        !json_text_member(text, "MemberMethodCache").size)
        return;
    FileNames *file = g_new(FileNames, 1);
    *file = (FileNames){.source = g_strdelimit(g_strdup(source), "\\", '/'), .text = text};
    g_ptr_array_add(cache->files, file);
    index_file(cache->by_source, source, file);
    index_file(cache->by_compiled, compiled ? compiled : source, file);
}

static bool read_members(NameCache *cache, GError **error)
{
    Cursor cursor = {.bytes = json_text_bytes(cache->text)};
    bool marked = false;
    for (Bytes key, value; json_text_next_member(&cursor, &key, &value);) {
        g_autofree char *name = json_text_string(key);
        bool properties = g_strcmp0(name, "PropertyCache") == 0;
        marked |= properties || g_strcmp0(name, "compileSdkVersion") == 0;
        if (properties)
            add_properties(cache, value);
        else if (g_strcmp0(name, "entryPackageInfo") == 0 && !cache->built_for)
            cache->built_for = json_text_string(value);
        else if (name)
            add_file(cache, name, value);
    }
    if (cursor.overrun)
        return json_text_failure(cursor.bytes, error);
    return marked || cache->files->len ||
           failure(error, "is not a nameCache.json: it has no obfuscated names");
}

static void free_file(void *item)
{
    FileNames *file = item;
    g_clear_pointer(&file->decoded, g_hash_table_unref);
    g_free(file->source);
    g_free(file);
}

NameCache *name_cache_read(const char *path, GError **error)
{
    GString *text = json_text_read(path, error);
    if (!text)
        return NULL;
    NameCache *cache = g_atomic_rc_box_new(NameCache);
    XXH128_hash_t hash = XXH3_128bits(text->str, text->len);
    *cache =
        (NameCache){.path = g_strdup(path),
                    .checksum = g_strdup_printf("%jx %jx", (uintmax_t)hash.high64, (uintmax_t)hash.low64),
                    .text = text,
                    .files = g_ptr_array_new_with_free_func(free_file),
                    .by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .by_compiled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .real = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .obfuscated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (!read_members(cache, error))
        g_clear_pointer(&cache, name_cache_unref);
    return cache;
}

static void clear(void *box)
{
    NameCache *cache = box;
    g_hash_table_unref(cache->obfuscated);
    g_hash_table_unref(cache->real);
    g_hash_table_unref(cache->by_compiled);
    g_hash_table_unref(cache->by_source);
    g_ptr_array_unref(cache->files);
    g_string_free(cache->text, true);
    g_free(cache->built_for);
    g_free(cache->checksum);
    g_free(cache->path);
}

void name_cache_unref(NameCache *cache)
{
    g_atomic_rc_box_release_full(cache, clear);
}
