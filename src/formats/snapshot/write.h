/* Writes any heap as a .heapsnapshot, which Chrome DevTools loads and which reads back as the same heap. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_WRITE_H
#define HEAPTUI_FORMATS_SNAPSHOT_WRITE_H

#include "base/draft.h"
#include "heap/heap.h"

/* `refs` is the heap's own, or a copy with cuts, which are left out. The caller publishes the draft. */
bool snapshot_write(const Heap *heap, const Adjacency *refs, Draft *draft, Task *task, GError **error);

#endif
