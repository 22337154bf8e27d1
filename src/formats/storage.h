/* For runtimes whose containers keep their contents in objects of the same classes as the program's own. Only
 * being held by a container makes such an object storage. */
#ifndef HEAPTUI_FORMATS_STORAGE_H
#define HEAPTUI_FORMATS_STORAGE_H

#include "heap/builder.h"

/* Any thread. NO_OBJECT is ignored. */
static inline void storage_note(Bitset *storage, Object object)
{
    if (object != NO_OBJECT)
        __atomic_fetch_or(&storage[object / 64], UINT64_C(1) << object % 64, __ATOMIC_RELAXED);
}

/* Moves the arrays and maps among those noted to classes of the same names and of ROLE_STORAGE. */
void storage_reclassify(Builder *builder, const Bitset *storage);

#endif
