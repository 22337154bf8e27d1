/* Sorting for lists as long as the heap. */
#ifndef HEAPTUI_BASE_SORT_H
#define HEAPTUI_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t item;
} Keyed;

/* Ascending by key, stable, in linear time. For descending order, complement the keys. */
void sort_keyed(Keyed *items, size_t count);

/* The first position in sorted items whose key is not below `key`. */
static inline size_t keyed_lower_bound(const Keyed *items, size_t count, uint64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The first of the sorted items with this key, or NULL. */
static inline const Keyed *keyed_find(const Keyed *items, size_t count, uint64_t key)
{
    size_t at = keyed_lower_bound(items, count, key);
    return at < count && items[at].key == key ? &items[at] : NULL;
}

/* -1, 0 or 1, for comparison functions. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

#endif
