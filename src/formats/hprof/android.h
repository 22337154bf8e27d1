/* What is particular to Android: its heaps, its native sizes, and the leak tests that no filter can spell. */
#ifndef HEAPTUI_FORMATS_HPROF_ANDROID_H
#define HEAPTUI_FORMATS_HPROF_ANDROID_H

#include "formats/hprof/load.h"

/* Once references are read. */
void android_finish_load(Load *load);

/* "Zygote heap"; NULL for an object of the app's own. */
const char *android_space(const Java *java, Object object);

extern const char *const android_predicates[];
void android_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches);

#endif
