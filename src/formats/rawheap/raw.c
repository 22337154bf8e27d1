#include "formats/rawheap/raw.h"

Bookmark raw_bookmark(const Raw *raw, Object object, size_t word, size_t refs)
{
    size_t low = 0, high = raw->bookmark_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Bookmark *mark = &raw->bookmarks[middle];
        if (mark->object < object || (mark->object == object && mark->word <= word && mark->refs <= refs))
            low = middle + 1;
        else
            high = middle;
    }
    return low && raw->bookmarks[low - 1].object == object ? raw->bookmarks[low - 1] : (Bookmark){0};
}

/* Each step of a look-up misses the cache. Taking all pointers through one step before the next lets the
 * misses overlap. */
void raw_find_all(const Raw *raw, const uint64_t *pointers, size_t count, Object *objects)
{
    const AddressMap map = raw->addresses;
    const uint64_t address = ~UINT64_C(7);
    if (map.region_slots == 0 || map.shift != 3) {
        for (size_t i = 0; i < count; i++)
            objects[i] = raw_find(raw, pointers[i] & address);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        objects[i] = (uint32_t)address_map_place(&map, pointers[i] & address);
        __builtin_prefetch(map.cells + MIN(objects[i] / 32, map.cell_count));
    }
    for (size_t i = 0; i < count; i++) {
        objects[i] = (uint32_t)MIN(address_map_rank(&map, objects[i]), map.object_count);
        __builtin_prefetch(map.objects + objects[i]);
    }
    for (size_t i = 0; i < count; i++)
        objects[i] = objects[i] < map.object_count ? map.objects[objects[i]] : NO_OBJECT;
}
