/* What is present in a container that has gaps, in the order in which it is shown. A long listing is made
 * once and kept, so that paging through the container does not walk it each time. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_LISTING_H
#define HEAPTUI_FORMATS_RAWHEAP_LISTING_H

#include "formats/rawheap/slots.h"

typedef enum {
    LISTED_SLOTS,    /* numbers of the slots that are no holes; in version 2, that hold references */
    LISTED_BY_AGE,   /* numbers of a dictionary's entries, the oldest first */
    LISTED_BY_INDEX, /* the same for a dictionary of elements */
    LISTED_MAP,      /* numbers of a table's entries */
    LISTED_SET,
    LISTED_NODES,    /* the nodes under the table of a HashMap or a HashSet */
    LISTED_HANDLERS, /* the functions in a promise's queue of reactions */
    LISTED_COUNT
} Listed;

/* Items are uint32_t. Release it with g_array_unref. Any thread. */
GArray *listing_of(Raw *raw, Object storage, Listed what);

#endif
