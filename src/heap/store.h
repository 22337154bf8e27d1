/* A set of named, flat columns: built in memory, saved as one file of the cache, and used from its mapping.
 * docs/architecture.md describes the file. */
#ifndef HEAPTUI_HEAP_STORE_H
#define HEAPTUI_HEAP_STORE_H

#include "base/bytes.h"

typedef struct Store Store;

/* The store saved under this key, or NULL if there is none or it is stale or damaged. */
Store *store_open(const char *folder, const char *key);

/* An empty store. With a folder, columns are written out in the background as they arrive. */
Store *store_new(const char *folder, const char *key);

/* Takes over a block from pages_alloc, whose first `size` bytes must no longer change. Returns the block.
 * A name has at most 31 bytes. */
const void *store_put(Store *store, const char *name, void *pages, size_t size);
const void *store_put_copy(Store *store, const char *name, const void *data, size_t size);

/* No bytes if there is no such column. */
Bytes store_get(const Store *store, const char *name);

/* The column as items of one size, and their number. */
const void *store_items(const Store *store, const char *name, size_t item_size, size_t *count);

/* The column if it holds exactly `count` items, else NULL. */
const void *store_exactly(const Store *store, const char *name, size_t item_size, size_t count);

/* A block from pages_alloc with the bytes of a column that exists. If the column is large and in the store's
 * file, only the pages that are then changed cost memory. */
void *store_copy(const Store *store, const char *name);

/* Lays the file's pages over the large columns so far, so that the kernel can reclaim them; pointers stay
 * valid. If the file could not be written, the columns simply stay in memory. No other thread may be using
 * them. */
void store_flush(Store *store);

/* Flushes the columns and publishes the file. */
void store_finish(Store *store);

void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

#endif
