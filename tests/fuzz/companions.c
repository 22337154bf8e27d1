/* The files that come with a dump: source maps, name caches, R8 mappings and leak lists. */
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "symbols/name_cache.h"
#include "symbols/source_map.h"

/* Files are decoded only when they are asked for, and the sample asks for few. */
static void resolve(const Symbols *symbols, const char *unit, Symbol *symbol)
{
    symbols_resolve_all(symbols, &unit, symbol, &(bool){false}, 1);
}

static void decode_source_map(const char *path, const Symbols *symbols)
{
    SourceMap *map = source_map_read(path, NULL);
    for (size_t i = 0; map && i < map->files->len; i++) {
        FileMap *file = map->files->pdata[i];
        uint32_t lines = file_map_lines(file)->lines->len;
        for (uint32_t line = 0; line < 4; line++)
            resolve(symbols, file->key, &(Symbol){"a", file->key, line * (lines + 1) / 3});
    }
    if (map)
        source_map_conflict(map, map);
    g_clear_pointer(&map, source_map_unref);
}

static void decode_name_cache(const char *path, const Symbols *symbols)
{
    NameCache *cache = name_cache_read(path, NULL);
    for (size_t i = 0; cache && i < cache->files->len; i++) {
        FileNames *file = cache->files->pdata[i];
        file_names_original(file, "a", (uint32_t)i);
        resolve(symbols, file->source, &(Symbol){"a", file->source, 2});
        resolve(symbols, NULL, &(Symbol){"a", file->source, 0});
    }
    g_clear_pointer(&cache, name_cache_unref);
}

/* The same text is offered as both kinds, and may pass for both. */
void fuzz_symbols(Bytes input)
{
    const char *path = memory_file(input);
    g_autoptr(Session) session = harness_session_on(SAMPLE_RAWHEAP);
    for (SymbolsKind kind = SYMBOLS_SOURCE_MAP; kind <= SYMBOLS_NAME_CACHE; kind++) {
        Symbols *more = symbols_add(session->symbols, kind, path, session->task, NULL);
        if (more) {
            g_clear_pointer(&session->symbols, symbols_unref);
            session->symbols = more;
        }
    }
    decode_source_map(path, session->symbols);
    decode_name_cache(path, session->symbols);
    if (session->symbols)
        harness_run(session, "leaks --paths; classes --group file; object leaked");
}

void fuzz_mapping(Bytes input)
{
    static const Sample samples[] = {SAMPLE_HPROF, SAMPLE_PERFETTO};
    const char *path = memory_file(input);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(Session) session = harness_session();
        session->settings.mappings[0] = path;
        if (!harness_open(session, sample_path(samples[i]), 0, NULL))
            return;
        harness_tour(session);
    }
}

void fuzz_leak_list(Bytes input)
{
    const char *path = memory_file(input);
    leak_list_recognise(path);
    g_free(leak_list_peek_checksum(path));
    g_autoptr(Session) session = harness_session_on(SAMPLE_RAWHEAP);
    session->settings.leak_list = g_intern_string(path);
    harness_run(session, "leaks --show-strings; explain leaked");
}
