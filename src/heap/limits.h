/* How large a dump may be. */
#ifndef HEAPTUI_HEAP_LIMITS_H
#define HEAPTUI_HEAP_LIMITS_H

#include "base/error.h"

#include <stdint.h>

/* What the start of a dump tells of the whole. */
typedef struct {
    uint64_t objects, references; /* 0 where it does not say */
    unsigned reference_bytes;     /* the fewest that one reference takes in the file */
} Claims;

/* Fails past MOST_OBJECTS or MOST_REFS. */
bool limits_allow_counts(uint64_t objects, uint64_t references, GError **error);

typedef struct {
    uint64_t bytes;
    const char *scope; /* follows "the limit of 4.0 GiB" in a message */
} SizeLimit;

/* A dump of at most this size has no room for too many references, so nobody waits for them to be counted.
 * It is less if the process could not map that much. */
SizeLimit limits_on_size(Claims claims);

#endif
