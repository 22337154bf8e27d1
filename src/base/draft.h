/* A file that appears whole or not at all, readable by its owner alone. It is written under a hidden name
 * beside its destination, and removed if the program fails or is signalled first. */
#ifndef HEAPTUI_BASE_DRAFT_H
#define HEAPTUI_BASE_DRAFT_H

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char *path, *hidden_path;
    int descriptor; /* open for reading and writing until the draft is freed */
    bool published;
} Draft;

/* Errors name the destination. */
Draft *draft_new(const char *path, GError **error);

bool draft_write(Draft *draft, const void *data, size_t size, GError **error);
bool draft_write_at(Draft *draft, const void *data, size_t size, uint64_t offset, GError **error);

/* For a file whose name was not known at the start. It must stay in the same folder. */
void draft_set_path(Draft *draft, const char *path);

/* Gives the file its name. Without `replace`, fails if that name is taken. */
bool draft_publish(Draft *draft, bool replace, GError **error);

/* Removes the file unless it was published. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* All three steps for a file that is already in memory. */
bool draft_save(const char *path, const void *data, size_t size, GError **error);

/* Removes the file if it is a draft whose process was killed outright. */
void draft_remove_if_abandoned(const char *path);

#endif
