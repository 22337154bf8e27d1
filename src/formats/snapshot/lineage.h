/* The classes along prototype chains. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_LINEAGE_H
#define HEAPTUI_FORMATS_SNAPSHOT_LINEAGE_H

#include "formats/snapshot/load.h"

typedef struct {
    const Load *load;
    void *context;
    Node (*prototype_of)(void *context, Node node);

    /* The class of a prototype's instances, given that of its own prototype's. Either may be NO_CLASS. */
    ClassId (*derive)(void *context, Node prototype, ClassId above);

    GHashTable *known; /* made by the caller, with direct keys */
} Lineage;

/* The class of objects with this prototype, or NO_CLASS. */
ClassId lineage_class(const Lineage *lineage, Node prototype);

/* Nearly every object is classed like an earlier one that agrees with it in a few numbers. */
typedef struct {
    uint64_t key[2];
    ClassId class;
    bool filled;
} RecentClass;

enum { RECENT_CLASSES = 1 << 14 };

/* The entry for the key. Unless it is `filled`, the caller fills it. */
static inline RecentClass *recent_class(RecentClass *recent, uint64_t first, uint64_t second)
{
    RecentClass *entry =
        &recent[(first * UINT64_C(0x9e3779b97f4a7c15) + second * UINT64_C(0xc2b2ae3d27d4eb4f)) >> 50];
    if (entry->key[0] != first || entry->key[1] != second)
        *entry = (RecentClass){{first, second}};
    return entry;
}

#endif
