/* The framing of an HPROF file: its header, its dumps, and the records that give names and stack traces. */
#ifndef HEAPTUI_FORMATS_HPROF_FRAMING_H
#define HEAPTUI_FORMATS_HPROF_FRAMING_H

#include "base/bytes.h"
#include "base/sort.h"
#include "base/task.h"
#include "heap/limits.h"

/* Records that are found by a key. */
typedef enum {
    DIRECTORY_STRINGS,
    DIRECTORY_CLASSES,
    DIRECTORY_CLASS_SERIALS,
    DIRECTORY_FRAMES,
    DIRECTORY_TRACES,
    DIRECTORY_COUNT
} Directory;

typedef struct {
    uint64_t bytes;
    bool cut_short;
} DumpExtent;

typedef struct {
    const char *version; /* "1.0.2" */
    unsigned id_size;
    uint64_t milliseconds;                /* since 1970 */
    GArray *dumps;                        /* DumpExtent */
    GArray *segments;                     /* Bytes: the sub-records of the chosen dump */
    GArray *bodies;                       /* Bytes */
    GArray *directories[DIRECTORY_COUNT]; /* Keyed, in order: a key and its place in `bodies` */
} Framing;

static inline uint64_t read_id(Bytes bytes, uint64_t at, unsigned id_size)
{
    return id_size == 8 ? bytes_be64(bytes, at) : bytes_be32(bytes, at);
}

/* In a sorted array of Keyed; NULL if the key is not there. */
static inline const Keyed *find_keyed(const GArray *sorted, uint64_t key)
{
    return keyed_find((const Keyed *)(void *)sorted->data, sorted->len, key);
}

bool framing_recognise(Bytes start);
Claims framing_claims(Bytes start);

/* Fails if the file has no such dump. Clear the framing either way. */
bool framing_read(Framing *framing, Bytes file, unsigned dump, Task *task, GError **error);
void framing_clear(Framing *framing);

/* The record's body; no bytes if there is none. */
Bytes framing_find(const Framing *framing, Directory directory, uint64_t key);

/* A string record as UTF-8, to be freed; NULL if there is none. */
char *framing_string(const Framing *framing, uint64_t id);

/* The name in a load-class record as Java source spells it, to be freed; NULL if there is none. */
char *framing_class_name(const Framing *framing, Bytes load_class);

#endif
