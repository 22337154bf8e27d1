/* A seeded random heap with a reader of its own, and brute-force answers about it. */
#ifndef HEAPTUI_TESTS_TOY_H
#define HEAPTUI_TESTS_TOY_H

#include "analysis/findings.h"

enum { TOY_MOST_OBJECTS = 64 };

/* Has cycles, weak and poor references, weak-table entries, storage, native sizes and garbage. Instances of
 * the classes Page, Card and Row with `.dead == true` are leaks; those with `.dead == false` are rightly
 * alive. */
Findings *toy_open(uint32_t seed, unsigned threads);

/* A bit for each object that is alive without some objects and references. `cut` may be NULL. */
uint64_t toy_alive(const Heap *heap, uint64_t removed, const GArray *cut);

/* The same as dominators see it: a weak table's value hangs from its key alone. */
uint64_t toy_alive_for_dominators(const Heap *heap, uint64_t removed);

Mass toy_weigh(const Heap *heap, uint64_t objects);

static inline uint64_t toy_bit(Object object)
{
    return UINT64_C(1) << object;
}

#endif
