/* Remembers what long walks through containers found, so that paging through one walks it once. Any thread
 * may use a cache. */
#ifndef HEAPTUI_FORMATS_WALK_CACHE_H
#define HEAPTUI_FORMATS_WALK_CACHE_H

#include <glib.h>
#include <stdint.h>

typedef struct WalkCache WalkCache;

/* It forgets everything once it holds more than `most_items`. Sound containers share no storage, so a bound
 * on the heap's references lets all their walks fit. */
WalkCache *walk_cache_new(size_t most_items);
void walk_cache_free(WalkCache *cache);

/* NULL if there is none. Unref the result. */
GArray *walk_cache_find(WalkCache *cache, uint32_t key);

/* Takes a reference of its own. The walk must no longer change. */
void walk_cache_add(WalkCache *cache, uint32_t key, GArray *walk);

#endif
