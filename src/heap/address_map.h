/* Finds an object by its address. Each region of 32,768 addresses that holds any object has a bitmap with
 * running counts, so a look-up touches a few bytes that neighbouring objects share, where a hash table would
 * miss the processor's cache every time. Addresses too scattered for that are sorted and searched instead. */
#ifndef HEAPTUI_HEAP_ADDRESS_MAP_H
#define HEAPTUI_HEAP_ADDRESS_MAP_H

#include "heap/heap.h"

enum { REGION_BITS = 15, CELLS_IN_REGION = 1 << (REGION_BITS - 5) };

typedef struct {
    uint64_t number; /* plus one; 0 in a free slot */
    uint64_t first_cell;
} AddressRegion;

/* 32 addresses: which are objects, and how many objects come before them. */
typedef struct {
    uint32_t present, before;
} AddressCell;

typedef struct {
    uint64_t shift;               /* low bits that are zero in every address */
    const AddressRegion *regions; /* a hash table, whose size is a power of two */
    const AddressCell *cells;
    const Object *objects; /* by rank */
    const Keyed *sorted;   /* instead of all those */
    size_t region_slots, cell_count, object_count, sorted_count;
} AddressMap;

/* Writes the addresses of objects begin..end. */
typedef void AddressFunction(void *context, Object begin, Object end, uint64_t *addresses);

/* Puts the map in the store. Of objects with one address, the first is found; `repeats` counts the others. */
AddressMap address_map_build(Store *store, Object count, AddressFunction *function, void *context, Task *task,
                             size_t *repeats);

/* The map that was built into this store; one that finds nothing if its columns are amiss. */
AddressMap address_map_attach(const Store *store);

static inline size_t address_region_slot(uint64_t number, size_t slots)
{
    return (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> 40) & (slots - 1);
}

Object address_map_search(const AddressMap *map, uint64_t address);

/* Without -mpopcnt the builtin is a call, which costs more than this does. */
static inline uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* The place of an aligned address in the cells, in bits; UINT64_MAX if its region has no objects. */
static inline uint64_t address_map_place(const AddressMap *map, uint64_t address)
{
    uint64_t unit = address >> map->shift, number = (unit >> REGION_BITS) + 1;
    size_t slot = address_region_slot(number, map->region_slots);
    for (size_t tried = 0; map->regions[slot].number != number; slot = (slot + 1) & (map->region_slots - 1))
        if (map->regions[slot].number == 0 || ++tried == map->region_slots)
            return UINT64_MAX;
    return map->regions[slot].first_cell * 32 + (unit & ((1 << REGION_BITS) - 1));
}

static inline size_t address_map_rank(const AddressMap *map, uint64_t place)
{
    if (place / 32 >= map->cell_count)
        return SIZE_MAX;
    AddressCell cell = map->cells[place / 32];
    uint32_t bit = UINT32_C(1) << place % 32;
    return cell.present & bit ? cell.before + count_bits(cell.present & (bit - 1)) : SIZE_MAX;
}

/* NO_OBJECT if no object has the address. From an attached map the answer must still be checked against the
 * count. */
static inline Object address_map_find(const AddressMap *map, uint64_t address)
{
    if (G_UNLIKELY(map->region_slots == 0))
        return address_map_search(map, address);
    if (address & ((UINT64_C(1) << map->shift) - 1))
        return NO_OBJECT;
    size_t rank = address_map_rank(map, address_map_place(map, address));
    return rank < map->object_count ? map->objects[rank] : NO_OBJECT;
}

#endif
