/* The folder that holds indexes and unpacked dumps. Everything in it can be made again, and only its owner
 * can read it. Entries are named by a hash of their key, so nothing from outside ever becomes a path. */
#ifndef HEAPTUI_HEAP_CACHE_H
#define HEAPTUI_HEAP_CACHE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* $XDG_CACHE_HOME/heaptui, made if it is missing. NULL if it cannot be had or cannot be kept private. */
char *cache_folder(void);

/* FOLDER/HASH.SUFFIX. Entries whose suffix is not one of those below are never listed or removed. */
char *cache_path(const char *folder, const char *key, const char *suffix);
#define CACHE_INDEX "index"
#define CACHE_SEAL "seal"
#define CACHE_UNPACKED "unpacked"

/* Marks an entry as just used, without changing its identity as a file. */
void cache_touch(const char *path);

typedef struct {
    char *path;
    uint64_t bytes;
    int64_t used; /* microseconds since 1970 */
} CacheEntry;

/* The entries that we made, most recently used first. Also removes what killed processes left. */
GArray *cache_list(const char *folder);

/* Removes the least recently used entries until the rest fit. An entry that exceeds the limit by itself goes
 * without taking others along. Returns the bytes freed. */
uint64_t cache_trim(const char *folder, uint64_t limit);

/* The same, but keeps the unpacked files used since a time, which a running command may yet have to open. */
uint64_t cache_trim_sparing(const char *folder, uint64_t limit, int64_t since);

#endif
