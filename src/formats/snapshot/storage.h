/* Gives the edges of a container's storage the meaning that they have to its owner. Works on rewritten edges.
 * Any thread may work on an owner and on the storage that it won. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_STORAGE_H
#define HEAPTUI_FORMATS_SNAPSHOT_STORAGE_H

#include "formats/snapshot/load.h"

/* Asks for the storage that an edge leads to. Of all objects that do, the first wins. */
static inline void storage_claim(const Load *load, Object owner, RefId edge)
{
    Code storage = edge_code(&load->edges, edge);
    if (!code_is_object(storage))
        return;
    Object known = atomic_load_explicit(&load->owners[storage], memory_order_relaxed);
    while ((known == 0 || known > owner + 1) &&
           !atomic_compare_exchange_weak(&load->owners[storage], &known, owner + 1))
        continue;
}

/* Once all have asked: the storage that the edge leads to, if this owner won it; else NO_OBJECT. */
static inline Object storage_won(const Load *load, Object owner, RefId edge)
{
    Code storage = edge_code(&load->edges, edge);
    if (!code_is_object(storage) ||
        atomic_load_explicit(&load->owners[storage], memory_order_relaxed) != owner + 1)
        return NO_OBJECT;
    Role role = builder_class_at(load->builder, load->builder->class_ids[storage])->role;
    return role == ROLE_STORAGE ? storage : NO_OBJECT;
}

/* Whether the edge is still a bare slot of an array, with its position as its label. */
static inline bool edge_is_slot(const Edges *edges, RefId edge)
{
    return (edges->kind[edge] & (EDGE_KINDS | EDGE_NAMED)) == LINK_INTERNAL;
}

/* Writers give an object's properties and elements twice: as its own edges, and as slots of its storage.
 * Calls `function` for each reference of this kind among `own`, with a slot that has the same target. It must
 * release the slot or label it. */
typedef void TwinFunction(const Load *load, RefId own, RefId slot);
void storage_pair_twins(const Load *load, Span own, LinkKind kind, Span slots, TwinFunction *function);

/* A hash table whose entries lie in a row from slot `first` on. */
typedef struct {
    uint32_t first;
    uint32_t stride; /* 3 for a map: key, value, link. 2 for a set. 0 if the slots' positions are unknown */
    bool map;
} Table;

/* Makes members and entries of the slots, and returns how many the table is seen to hold. */
uint32_t storage_label_table(const Load *load, Span slots, Table table);

#endif
