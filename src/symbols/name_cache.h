/* One nameCache.json: what the obfuscator renamed in a module. A file's names are decoded when they are first
 * asked for, on any thread. */
#ifndef HEAPTUI_SYMBOLS_NAME_CACHE_H
#define HEAPTUI_SYMBOLS_NAME_CACHE_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct {
    char *source; /* the original path */
    Bytes text;
    GHashTable *decoded;
} FileNames;

typedef struct {
    char *path;
    char *checksum;  /* of its text */
    char *built_for; /* entryPackageInfo: `name|version` of the module; or NULL */
    GString *text;
    GPtrArray *files;
    GHashTable *by_source, *by_compiled; /* FileNames by stem */
    GHashTable *real, *obfuscated;       /* properties, by the other name; NULL where two share a name */
} NameCache;

/* Shared by reference. Errors leave out the path. */
NameCache *name_cache_read(const char *path, GError **error);
void name_cache_unref(NameCache *cache);

/* The original of a class's or function's name at a line of the source, or at any line for 0. NULL if there
 * is none, or more than one. */
const char *file_names_original(FileNames *file, const char *name, uint32_t line);

#endif
