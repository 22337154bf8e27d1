#include "formats/walk_cache.h"

#include <pthread.h>

struct WalkCache {
    pthread_mutex_t lock;
    GHashTable *walks;
    size_t items, most_items;
};

WalkCache *walk_cache_new(size_t most_items)
{
    WalkCache *cache = g_new(WalkCache, 1);
    *cache = (WalkCache){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .walks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                         .most_items = most_items};
    return cache;
}

void walk_cache_free(WalkCache *cache)
{
    g_hash_table_unref(cache->walks);
    g_free(cache);
}

GArray *walk_cache_find(WalkCache *cache, uint32_t key)
{
    pthread_mutex_lock(&cache->lock);
    GArray *walk = g_hash_table_lookup(cache->walks, GUINT_TO_POINTER(key));
    if (walk)
        g_array_ref(walk);
    pthread_mutex_unlock(&cache->lock);
    return walk;
}

void walk_cache_add(WalkCache *cache, uint32_t key, GArray *walk)
{
    pthread_mutex_lock(&cache->lock);
    if (cache->items > cache->most_items) {
        g_hash_table_remove_all(cache->walks);
        cache->items = 0;
    }
    cache->items += walk->len;
    g_hash_table_insert(cache->walks, GUINT_TO_POINTER(key), g_array_ref(walk));
    pthread_mutex_unlock(&cache->lock);
}
