/* What the steps that read Ark's JSON share. They model the heap as the rawheap reader does. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_ARK_H
#define HEAPTUI_FORMATS_SNAPSHOT_ARK_H

#include "formats/rawheap/types.h"
#include "formats/snapshot/load.h"

typedef struct {
    Type type;
    bool named;     /* the node's name is that of its class or function, and not the type's */
    bool is_static; /* of static ArkTS, in a hybrid snapshot */
} ArkType;

typedef struct {
    Load *load;
    bool runtime;    /* written by the runtime itself, and not by a translator */
    bool primitives; /* booleans, null and undefined have nodes */
    bool named_properties;
    atomic_bool nameless_dictionaries;
    uint32_t parent_slot; /* of a scope */
    GArray *types;        /* ArkTypes */
    uint16_t *type_of;    /* by node */
} Ark;

static inline const ArkType *ark_type(const Ark *ark, Node node)
{
    return &g_array_index(ark->types, ArkType, ark->type_of[node]);
}

static inline Kind ark_kind(const Ark *ark, Node node)
{
    return ark_type(ark, node)->type.kind;
}

/* An array is a header of two words, and then its slots. */
static inline uint32_t ark_slots(const Load *load, Node array)
{
    return (uint32_t)(MAX(load->sizes[array] / 8, 2) - 2);
}

/* In this order. The first two read the edges as the file has them. */
void ark_find_types(Ark *ark);
void ark_name_objects(const Ark *ark);
void ark_rewrite_edges(Ark *ark);
void ark_fold_storage(Ark *ark);

#endif
