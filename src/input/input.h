/* From what a user names to plain dump files: compressed files, archives, folders, standard input, leak
 * lists. */
#ifndef HEAPTUI_INPUT_INPUT_H
#define HEAPTUI_INPUT_INPUT_H

#include "base/task.h"

/* One dump that an operand holds. */
typedef struct {
    char *title;     /* for people: the file's name, or a member's. Never use it as a path */
    char *path;      /* a plain file that can be mapped, valid as long as this structure */
    char *leak_list; /* likewise, the list that goes with it; or NULL */
    uint64_t bytes;
    bool cut_short; /* its compressed stream or archive ended early */
    char *note;     /* a sentence on what was passed over, such as a list that may not be its own; or NULL */
} Input;

/* The dumps in a file, an archive, a folder, or standard input for "-": at least one, sorted by title. A leak
 * list stands for the dump beside it. Unpacks once into the cache folder, or with none into files that leave
 * no trace. Errors leave out the operand. The array frees its items. */
GPtrArray *input_find(const char *operand, const char *cache, Task *task, GError **error);

#endif
