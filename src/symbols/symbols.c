#include "symbols/symbols.h"

#include "base/folder.h"
#include "symbols/name_cache.h"
#include "symbols/source_map.h"

/* Both arrays have the latest first, so that a user can correct a mistake by adding the right file. */
struct Symbols {
    GPtrArray *maps, *caches;
};

static const char *const file_names[] = {
    [SYMBOLS_SOURCE_MAP] = "sourceMaps.map", [SYMBOLS_NAME_CACHE] = "nameCache.json"};

static bool failure_of_build(const char *other, GError **error)
{
    return failure(error, "is of another build than %s; give the one that belongs to the dump", other);
}

static bool add_map(Symbols *symbols, const char *path, GError **error)
{
    SourceMap *map = source_map_read(path, error);
    if (!map)
        return false;
    g_ptr_array_add(symbols->maps, map);
    for (size_t i = 0; i + 1 < symbols->maps->len; i++) {
        const SourceMap *other = symbols->maps->pdata[i];
        if (source_map_conflict(map, other))
            return failure_of_build(other->path, error);
    }
    return true;
}

static const NameCache *cache_of_module(const Symbols *symbols, const NameCache *cache)
{
    for (size_t i = 0; i < symbols->caches->len; i++) {
        const NameCache *other = symbols->caches->pdata[i];
        if (g_str_equal(cache->checksum, other->checksum) ||
            (cache->built_for && g_strcmp0(cache->built_for, other->built_for) == 0))
            return other;
    }
    return NULL;
}

static bool add_cache(Symbols *symbols, const char *path, GError **error)
{
    NameCache *cache = name_cache_read(path, error);
    if (!cache)
        return false;
    const NameCache *other = cache_of_module(symbols, cache);
    if (!other) {
        g_ptr_array_add(symbols->caches, cache);
        return true;
    }
    bool copy = g_str_equal(cache->checksum, other->checksum);
    name_cache_unref(cache);
    return copy || failure_of_build(other->path, error);
}

static bool add_file(Symbols *symbols, SymbolsKind kind, const char *path, GError **error)
{
    bool added = (kind == SYMBOLS_SOURCE_MAP ? add_map : add_cache)(symbols, path, error);
    if (!added)
        g_prefix_error(error, "%s: ", path);
    return added;
}

static bool add_folder(Symbols *symbols, SymbolsKind kind, const char *folder, Task *task, GError **error)
{
    g_autoptr(GPtrArray) names = folder_files(folder, FOLDER_DEPTH, task, error);
    if (!names) {
        g_prefix_error(error, "%s: ", folder);
        return false;
    }
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *base = g_path_get_basename(names->pdata[i]);
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_ascii_strcasecmp(base, file_names[kind]) == 0 &&
            !(task_check(task, error) && add_file(symbols, kind, path, error)))
            return false;
    }
    return symbols_have(symbols, kind) || failure(error, "%s: holds no %s", folder, file_names[kind]);
}

Symbols *symbols_add(Symbols *old, SymbolsKind kind, const char *path, Task *task, GError **error)
{
    g_autoptr(Symbols) symbols = g_atomic_rc_box_new(Symbols);
    *symbols = (Symbols){g_ptr_array_new_with_free_func((GDestroyNotify)source_map_unref),
                         g_ptr_array_new_with_free_func((GDestroyNotify)name_cache_unref)};
    task_begin(task, kind == SYMBOLS_SOURCE_MAP ? "Reading source maps" : "Reading name caches", 0);
    if (!(g_file_test(path, G_FILE_TEST_IS_DIR) ? add_folder(symbols, kind, path, task, error)
                                                : add_file(symbols, kind, path, error)))
        return NULL;
    for (size_t i = 0; old && i < old->maps->len; i++)
        g_ptr_array_add(symbols->maps, g_atomic_rc_box_acquire(old->maps->pdata[i]));
    for (size_t i = 0; old && i < old->caches->len; i++)
        if (!cache_of_module(symbols, old->caches->pdata[i]))
            g_ptr_array_add(symbols->caches, g_atomic_rc_box_acquire(old->caches->pdata[i]));
    return g_steal_pointer(&symbols);
}

Symbols *symbols_ref(Symbols *symbols)
{
    return symbols ? g_atomic_rc_box_acquire(symbols) : NULL;
}

static void clear(void *box)
{
    Symbols *symbols = box;
    g_ptr_array_unref(symbols->maps);
    g_ptr_array_unref(symbols->caches);
}

void symbols_unref(Symbols *symbols)
{
    if (symbols)
        g_atomic_rc_box_release_full(symbols, clear);
}

bool symbols_have(const Symbols *symbols, SymbolsKind kind)
{
    return symbols && (kind == SYMBOLS_SOURCE_MAP ? symbols->maps : symbols->caches)->len > 0;
}

void symbols_append_key(const Symbols *symbols, GString *key)
{
    for (size_t i = 0; symbols && i < symbols->caches->len; i++)
        g_string_append_printf(key, "names %s\n", ((const NameCache *)symbols->caches->pdata[i])->checksum);
}

/* Two modules may each compile their own copy of a package, so the module must agree. Where a name gives
 * none, the package stands in for it, and any module's copy will do if no other claims otherwise. */
static FileMap *find_file(const Symbols *symbols, const Unit *unit, bool any_copy)
{
    FileMap *copy = NULL;
    bool disputed = false;
    for (size_t i = 0; i < symbols->maps->len; i++)
        for (FileMap *file = source_map_files(symbols->maps->pdata[i], unit->stem); file; file = file->next) {
            if (!unit_part_agrees(unit->version, file->unit.version))
                continue;
            if (g_strcmp0(unit->module, file->unit.module) == 0)
                return file;
            if (file->unit.module && !unit_part_agrees(unit->module, unit->package))
                continue;
            disputed |= copy && !g_str_equal(copy->key, file->key);
            copy = copy ? copy : file;
        }
    return disputed && !any_copy ? NULL : copy;
}

/* A published package was compiled once before: its own map leads on from the file that it ships. */
static FileMap *find_publishers_file(const Symbols *symbols, FileMap *file, const char *source)
{
    const char *dependency = file_map_lines(file)->dependency;
    if (!dependency || !strstr(source, "oh_modules/"))
        return NULL;
    for (size_t i = 0; i < symbols->maps->len; i++)
        for (FileMap *own = source_map_files(symbols->maps->pdata[i], file->unit.stem); own; own = own->next)
            if (own != file && g_strcmp0(file_map_lines(own)->built_for, dependency) == 0)
                return own;
    return NULL;
}

/* `source` is the file's path if a map gave it, and `built_for` the module that the map is of, if known. */
static FileNames *find_names(const Symbols *symbols, const Unit *unit, const char *source,
                             const char *built_for, const NameCache **owner)
{
    g_autofree char *stem = source ? unit_stem(source) : NULL;
    g_autofree char *own_module = unit->module && g_str_equal(unit->module, unit->package)
                                      ? g_strjoin("|", unit->package, unit->version, NULL)
                                      : NULL;
    for (size_t i = 0; i < symbols->caches->len; i++) {
        const NameCache *cache = symbols->caches->pdata[i];
        FileNames *names = stem ? g_hash_table_lookup(cache->by_source, stem) : NULL;
        names = names ? names : g_hash_table_lookup(cache->by_compiled, unit->stem);
        if (names && unit_part_agrees(cache->built_for, built_for ? built_for : own_module)) {
            *owner = cache;
            return names;
        }
    }
    return NULL;
}

/* A module is named after its file, less the extension. */
static const char *module_name(const char *source)
{
    g_autofree char *stem = unit_stem(source), *base = g_path_get_basename(stem);
    return g_intern_string(base);
}

/* `stale` is a set of files whose maps are not to be used. */
static bool resolve(const Symbols *symbols, GHashTable *stale, const char *key, Symbol *symbol)
{
    bool is_module = !key || !*key;
    if (!symbols || (is_module && (symbol->line || !symbol->file || !*symbol->file)))
        return false;
    g_auto(Unit) unit = unit_parse(is_module ? symbol->file : key);
    FileMap *file = find_file(symbols, &unit, is_module);
    bool mapped =
        file && !g_hash_table_contains(stale, file) && file_map_translate(file, &symbol->file, &symbol->line);
    FileMap *publishers = mapped ? find_publishers_file(symbols, file, symbol->file) : NULL;
    if (publishers && file_map_translate(publishers, &symbol->file, &symbol->line))
        file = publishers;

    const NameCache *cache = NULL;
    FileNames *names = find_names(symbols, &unit, mapped ? symbol->file : NULL,
                                  mapped ? file_map_lines(file)->built_for : NULL, &cache);
    if (is_module && (mapped || names)) {
        symbol->file = mapped ? symbol->file : names->source;
        symbol->name = module_name(symbol->file);
    } else if (names && symbol->name) {
        /* Exported names are renamed along with properties. */
        const char *original = file_names_original(names, symbol->name, mapped ? symbol->line : 0);
        original = original ? original : g_hash_table_lookup(cache->real, symbol->name);
        symbol->name = original ? original : symbol->name;
    }
    return mapped;
}

void symbols_resolve_all(const Symbols *symbols, const char *const *units, Symbol *all, bool *mapped,
                         size_t count)
{
    g_autoptr(GHashTable) stale = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; symbols && i < count; i++) {
        if (!units[i] || !*units[i])
            continue;
        g_auto(Unit) unit = unit_parse(units[i]);
        FileMap *file = find_file(symbols, &unit, false);
        Symbol trial = all[i];
        if (file && !file_map_translate(file, &trial.file, &trial.line))
            g_hash_table_add(stale, file);
    }
    for (size_t i = 0; i < count; i++)
        mapped[i] = resolve(symbols, stale, units[i], &all[i]);
}

/* Modules are obfuscated one by one, and a property does not say whose it is: they must all agree. */
static const char *rename_property(const Symbols *symbols, const char *name, bool to_real)
{
    const char *found = NULL;
    for (size_t i = 0; symbols && name && i < symbols->caches->len; i++) {
        const NameCache *cache = symbols->caches->pdata[i];
        const char *other = g_hash_table_lookup(to_real ? cache->real : cache->obfuscated, name);
        if (!unit_part_agrees(found, other))
            return name;
        found = other ? other : found;
    }
    return found ? found : name;
}

const char *symbols_property(const Symbols *symbols, const char *obfuscated)
{
    return rename_property(symbols, obfuscated, true);
}

const char *symbols_obfuscated_property(const Symbols *symbols, const char *real)
{
    return rename_property(symbols, real, false);
}
