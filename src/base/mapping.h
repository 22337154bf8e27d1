/* A regular file, mapped read-only. */
#ifndef HEAPTUI_BASE_MAPPING_H
#define HEAPTUI_BASE_MAPPING_H

#include "base/bytes.h"
#include "base/error.h"

#include <sys/stat.h>

typedef struct {
    Bytes bytes;
    struct stat status;
    char *path;
} Mapping;

/* The error gives the cause, not the path. An empty file maps to no bytes. */
Mapping *mapping_open(const char *path, GError **error);

/* The same for at most `most` bytes of its start. */
Mapping *mapping_open_start(const char *path, size_t most, GError **error);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* Fails if the file was written since it was mapped: what was read from it is then a mix of old and new. A
 * file that was only renamed, removed or replaced is still whole. The error leaves out the path. */
bool mapping_check_unchanged(const Mapping *mapping, GError **error);

/* Appends what tells this version of a file from any other: device, inode, size, and both times. */
void mapping_append_identity(GString *key, const struct stat *status);

#endif
