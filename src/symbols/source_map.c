#include "symbols/source_map.h"

#include "base/json_text.h"

/* The compiler appends a few lines of its own to a page, such as the closure that registers its route. */
enum { APPENDED_LINES = 12 };

enum { SEGMENT_SOURCE = 1, SEGMENT_LINE = 2, SEGMENT_FIELDS = 5 };

static int base64_digit(char character)
{
    return character >= 'A' && character <= 'Z'   ? character - 'A'
           : character >= 'a' && character <= 'z' ? character - 'a' + 26
           : character >= '0' && character <= '9' ? character - '0' + 52
           : character == '+'                     ? 62
           : character == '/'                     ? 63
                                                  : -1;
}

static bool read_delta(const char **at, int64_t *delta)
{
    int64_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 5) {
        int digit = base64_digit(**at);
        if (digit < 0)
            return false;
        ++*at;
        value |= (int64_t)(digit & 31) << shift;
        if (digit < 32) {
            *delta = value & 1 ? -(value >> 1) : value >> 1;
            return true;
        }
    }
    return false;
}

/* Names in dumps have no column, so each generated line keeps only its first segment that has a source. A
 * line without one repeats the line before. */
static bool decode_mappings(const char *at, FileLines *file)
{
    int64_t source = 0, line = 0;
    MappedLine first = {0};
    bool line_mapped = false;
    for (;;) {
        int64_t deltas[SEGMENT_FIELDS];
        size_t count = 0;
        while (*at && *at != ',' && *at != ';')
            if (count == SEGMENT_FIELDS || !read_delta(&at, &deltas[count++]))
                return false;
        if (count == 2 || count == 3)
            return false;
        if (count > SEGMENT_LINE) {
            source += deltas[SEGMENT_SOURCE];
            line += deltas[SEGMENT_LINE];
            if (source < 0 || source >= file->sources->len || line < 0 || line >= INT32_MAX)
                return false;
            if (!line_mapped)
                first = (MappedLine){(uint32_t)source, (uint32_t)line + 1};
            line_mapped = true;
        }
        if (*at != ',') {
            g_array_append_val(file->lines, first);
            line_mapped = false;
        }
        if (!*at++)
            return true;
    }
}

static FileLines *decode(Bytes text)
{
    FileLines *file = g_new(FileLines, 1);
    *file = (FileLines){g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(MappedLine)),
                        json_text_string(json_text_member(text, "entry-package-info")),
                        json_text_string(json_text_member(text, "package-info"))};
    json_auto_t *sources = json_text_parse(json_text_member(text, "sources"), NULL);
    for (size_t i = 0; json_is_string(json_array_get(sources, i)); i++)
        g_ptr_array_add(file->sources,
                        g_strdelimit(g_strdup(json_string_value(json_array_get(sources, i))), "\\", '/'));
    g_autofree char *mappings = json_text_string(json_text_member(text, "mappings"));
    if (!mappings || !decode_mappings(mappings, file))
        g_ptr_array_set_size(file->sources, 0);
    return file;
}

const FileLines *file_map_lines(FileMap *file)
{
    if (g_once_init_enter(&file->decoded))
        g_once_init_leave(&file->decoded, decode(file->text));
    return file->decoded;
}

bool file_map_translate(FileMap *file, const char **source, uint32_t *line)
{
    const FileLines *decoded = file_map_lines(file);
    if (decoded->sources->len == 0)
        return false;
    MappedLine place = {0, *line};
    /* JavaScript is not compiled, so its lines stand. */
    if (*line &&
        !(g_str_has_suffix(file->key, ".js") && g_str_has_suffix(decoded->sources->pdata[0], ".js"))) {
        if (*line > decoded->lines->len + APPENDED_LINES)
            return false;
        place = g_array_index(decoded->lines, MappedLine, MIN(*line, decoded->lines->len) - 1);
    }
    *source = decoded->sources->pdata[place.source];
    *line = place.line;
    return true;
}

static void free_file(void *item)
{
    FileMap *file = item;
    if (file->decoded) {
        g_ptr_array_unref(file->decoded->sources);
        g_array_unref(file->decoded->lines);
        g_free(file->decoded->built_for);
        g_free(file->decoded->dependency);
        g_free(file->decoded);
    }
    unit_clear(&file->unit);
    g_free(file->key);
    g_free(file);
}

static bool find_files(SourceMap *map, GError **error)
{
    Cursor cursor = {.bytes = json_text_bytes(map->text)};
    bool mapped = false;
    for (Bytes key, value; json_text_next_member(&cursor, &key, &value);) {
        char *name = value.data[0] == '{' ? json_text_string(key) : NULL;
        if (!name)
            continue;
        FileMap *file = g_new(FileMap, 1);
        *file = (FileMap){.key = name, .unit = unit_parse(name), .text = value};
        file->next = source_map_files(map, file->unit.stem);
        g_hash_table_insert(map->by_stem, file->unit.stem, file);
        g_ptr_array_add(map->files, file);
        mapped = mapped || json_text_member(value, "mappings").size;
    }
    if (cursor.overrun)
        return json_text_failure(cursor.bytes, error);
    if (!mapped && json_text_member(cursor.bytes, "mappings").size)
        return failure(error, "is the source map of a single file; give the module's sourceMaps.map");
    return mapped || failure(error, "is not a sourceMaps.map: it has no mappings");
}

SourceMap *source_map_read(const char *path, GError **error)
{
    GString *text = json_text_read(path, error);
    if (!text)
        return NULL;
    SourceMap *map = g_atomic_rc_box_new(SourceMap);
    *map = (SourceMap){g_strdup(path), text, g_ptr_array_new_with_free_func(free_file),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    if (!find_files(map, error))
        g_clear_pointer(&map, source_map_unref);
    return map;
}

static void clear(void *box)
{
    SourceMap *map = box;
    g_hash_table_unref(map->by_stem);
    g_ptr_array_unref(map->files);
    g_string_free(map->text, true);
    g_free(map->path);
}

void source_map_unref(SourceMap *map)
{
    g_atomic_rc_box_release_full(map, clear);
}

FileMap *source_map_files(const SourceMap *map, const char *stem)
{
    return g_hash_table_lookup(map->by_stem, stem);
}

const char *source_map_conflict(const SourceMap *left, const SourceMap *right)
{
    for (size_t i = 0; i < left->files->len; i++) {
        const FileMap *file = left->files->pdata[i];
        for (const FileMap *twin = source_map_files(right, file->unit.stem); twin; twin = twin->next) {
            if (!g_str_equal(file->key, twin->key))
                continue;
            g_autofree char *ours = json_text_string(json_text_member(file->text, "mappings"));
            g_autofree char *theirs = json_text_string(json_text_member(twin->text, "mappings"));
            if (g_strcmp0(ours, theirs) != 0)
                return file->key;
        }
    }
    return NULL;
}
