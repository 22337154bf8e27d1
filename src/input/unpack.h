/* Takes the dumps and leak lists out of compressed files, archives and pipes. */
#ifndef HEAPTUI_INPUT_UNPACK_H
#define HEAPTUI_INPUT_UNPACK_H

#include "base/task.h"
#include "input/item.h"

/* The dumps and lists of one file may unpack to this much together. */
#define UNPACK_MOST_BYTES (UINT64_C(64) << 30)

/* Archives and compressed files may lie this deep within one another; a .tar.gz counts once. */
enum { UNPACK_MOST_NESTING = 4 };

/* Dumps and lists in one file. */
enum { UNPACK_MOST_ITEMS = 2000 };

typedef struct {
    const char *cache; /* the folder, or NULL */
    uint64_t most_bytes;
    Task *task;
    GPtrArray *items; /* receives what is found, without `file` */
    bool packed;      /* set if the file is compressed or an archive */
    bool cut_short;   /* set if it ends early */
    bool empty;
    char *trouble; /* the first inner archive that could not be read, and why; the caller frees it */
} Unpacking;

/* Reads a file or a pipe from where it stands. Finding nothing is no error. */
bool unpack(int descriptor, Unpacking *unpacking, GError **error);

#endif
