/* One sourceMaps.map: a version 3 source map for each compiled file. Reading it only finds where each one
 * lies; a file's map is decoded when it is first asked for, on any thread. */
#ifndef HEAPTUI_SYMBOLS_SOURCE_MAP_H
#define HEAPTUI_SYMBOLS_SOURCE_MAP_H

#include "base/bytes.h"
#include "base/error.h"
#include "symbols/unit.h"

typedef struct {
    uint32_t source, line; /* line 0: nothing is mapped up to here */
} MappedLine;

typedef struct {
    GPtrArray *sources; /* empty if the map is damaged */
    GArray *lines;      /* a MappedLine for each generated line, from its first segment */
    char *built_for;    /* entry-package-info: `name|version` of the module that was built; or NULL */
    char *dependency;   /* package-info: likewise of the dependency that the file comes from; or NULL */
} FileLines;

typedef struct FileMap {
    char *key;
    Unit unit;
    Bytes text;
    struct FileMap *next; /* with the same stem */
    FileLines *decoded;
} FileMap;

typedef struct {
    char *path;
    GString *text;
    GPtrArray *files;
    GHashTable *by_stem;
} SourceMap;

/* Shared by reference. Errors leave out the path. */
SourceMap *source_map_read(const char *path, GError **error);
void source_map_unref(SourceMap *map);

/* The first of the files with this stem, or NULL. */
FileMap *source_map_files(const SourceMap *map, const char *stem);

/* The key of a file that both maps have, with different mappings; or NULL. */
const char *source_map_conflict(const SourceMap *left, const SourceMap *right);

const FileLines *file_map_lines(FileMap *file);

/* Translates a line, from 1; 0 stays 0. False, changing nothing, if the map does not reach that far. */
bool file_map_translate(FileMap *file, const char **source, uint32_t *line);

#endif
