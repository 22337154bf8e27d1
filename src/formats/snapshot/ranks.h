/* Counts the references or the shown edges in a long list, and finds the Nth of either, without walking the
 * list. `flag` is EDGE_REF or EDGE_SHOWN. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_RANKS_H
#define HEAPTUI_FORMATS_SNAPSHOT_RANKS_H

#include "formats/snapshot/edges.h"

typedef struct {
    const uint8_t *kinds;      /* of the edges */
    const struct Rank *blocks; /* NULL if the column is amiss */
} Ranks;

void ranks_put(Store *store, const uint8_t *kinds, size_t count);
Ranks ranks_attach(const Store *store, const uint8_t *kinds, size_t count);

/* How many edges of the span have the flag. */
size_t ranks_count(const Ranks *ranks, Span span, unsigned flag);

/* The edge of the span that has the flag after `skip` others that do; or the span's end. */
RefId ranks_find(const Ranks *ranks, Span span, unsigned flag, uint32_t skip);

#endif
