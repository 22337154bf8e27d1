#include "heap/address_map.h"

#include <pthread.h>

enum { GRAIN = 8192, MOST_SHIFT = 3 };

typedef struct {
    AddressFunction *function;
    void *context;
    pthread_mutex_t lock;
    GHashTable *blocks; /* addresses >> REGION_BITS + MOST_SHIFT that are in use, plus one */
    size_t most_blocks;
    uint64_t any_bits; /* set in some address */

    AddressMap map;
    AddressCell *cells;
    Object *objects;
    uint32_t *places; /* of each object */
} Build;

static void note_blocks(void *context, size_t begin, size_t end)
{
    Build *build = context;
    uint64_t addresses[GRAIN], recent[256] = {0}, any_bits = 0;
    size_t fresh = 0;
    build->function(build->context, (Object)begin, (Object)end, addresses);
    for (size_t i = 0; i < end - begin; i++) {
        uint64_t block = (addresses[i] >> (REGION_BITS + MOST_SHIFT)) + 1;
        any_bits |= addresses[i];
        if (recent[block % 256] != block)
            addresses[fresh++] = recent[block % 256] = block;
    }
    pthread_mutex_lock(&build->lock);
    build->any_bits |= any_bits;
    for (size_t i = 0; i < fresh && g_hash_table_size(build->blocks) <= build->most_blocks; i++)
        g_hash_table_add(build->blocks, GSIZE_TO_POINTER(addresses[i]));
    pthread_mutex_unlock(&build->lock);
}

static int compare_blocks(const void *left, const void *right)
{
    return ORDER(GPOINTER_TO_SIZE(*(void *const *)left), GPOINTER_TO_SIZE(*(void *const *)right));
}

/* A block is one region if addresses are aligned to 8, and up to eight of them if not. */
static void lay_out_regions(Build *build, Store *store)
{
    AddressMap *map = &build->map;
    unsigned block_count;
    g_autofree void **blocks = g_hash_table_get_keys_as_array(build->blocks, &block_count);
    qsort(blocks, block_count, sizeof *blocks, compare_blocks);
    size_t in_block = (size_t)1 << (MOST_SHIFT - map->shift), count = block_count * in_block;
    map->region_slots = (size_t)1 << g_bit_storage(count * 4);
    AddressRegion *regions = pages_new(AddressRegion, map->region_slots);
    for (size_t i = 0; i < count; i++) {
        uint64_t number = (GPOINTER_TO_SIZE(blocks[i / in_block]) - 1) * in_block + i % in_block + 1;
        size_t slot = address_region_slot(number, map->region_slots);
        while (regions[slot].number)
            slot = (slot + 1) & (map->region_slots - 1);
        regions[slot] = (AddressRegion){number, i * CELLS_IN_REGION};
    }
    map->regions = store_put(store, "address.regions", regions, map->region_slots * sizeof *regions);
    map->cell_count = count * CELLS_IN_REGION;
    map->cells = build->cells = pages_new(AddressCell, map->cell_count);
}

static void find_places(void *context, size_t begin, size_t end)
{
    Build *build = context;
    uint64_t addresses[GRAIN];
    build->function(build->context, (Object)begin, (Object)end, addresses);
    for (size_t i = 0; i < end - begin; i++)
        build->places[begin + i] = (uint32_t)address_map_place(&build->map, addresses[i]);
}

static void rank_objects(Build *build, Store *store, Object count)
{
    AddressMap *map = &build->map;
    for (Object object = 0; object < count; object++)
        if (build->places[object] / 32 < map->cell_count)
            build->cells[build->places[object] / 32].present |= UINT32_C(1) << build->places[object] % 32;
    for (size_t i = 0; i < map->cell_count; i++) {
        build->cells[i].before = (uint32_t)map->object_count;
        map->object_count += count_bits(build->cells[i].present);
    }
    store_put(store, "address.cells", build->cells, map->cell_count * sizeof(AddressCell));
    build->objects = pages_new(Object, map->object_count);
    for (Object object = count; object-- > 0;) {
        size_t rank = address_map_rank(map, build->places[object]);
        if (rank < map->object_count)
            build->objects[rank] = object;
    }
    map->objects = store_put(store, "address.objects", build->objects, map->object_count * sizeof(Object));
    store_put_copy(store, "address.shift", &map->shift, sizeof map->shift);
}

static void sort_addresses(Build *build, Store *store, Object count)
{
    Keyed *sorted = pages_new(Keyed, count);
    for (Object object = 0; object < count; object++) {
        build->function(build->context, object, object + 1, &sorted[object].key);
        sorted[object].item = object;
    }
    sort_keyed(sorted, count);
    for (Object i = 0; i < count; i++)
        build->map.object_count += i == 0 || sorted[i].key != sorted[i - 1].key;
    build->map.sorted = store_put(store, "address.sorted", sorted, count * sizeof *sorted);
    build->map.sorted_count = count;
}

AddressMap address_map_build(Store *store, Object count, AddressFunction *function, void *context, Task *task,
                             size_t *repeats)
{
    /* Cells may take as much room as sorting would, or 8 MiB; and their bits must fit a 32-bit place. */
    size_t most_regions = MIN(1024 + count * sizeof(Keyed) / (CELLS_IN_REGION * sizeof(AddressCell)),
                              ((size_t)1 << (32 - REGION_BITS)) - 1);
    Build build = {.function = function,
                   .context = context,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .blocks = g_hash_table_new(NULL, NULL),
                   .most_blocks = most_regions};
    task_begin(task, "Reading objects", 2 * (uint64_t)count);
    task_for(task, count, GRAIN, note_blocks, &build);
    build.map.shift = (uint64_t)__builtin_ctzll(build.any_bits | 1 << MOST_SHIFT);
    if ((size_t)g_hash_table_size(build.blocks) << (MOST_SHIFT - build.map.shift) > most_regions) {
        sort_addresses(&build, store, count);
    } else {
        build.places = pages_new(uint32_t, count);
        lay_out_regions(&build, store);
        task_for(task, count, GRAIN, find_places, &build);
        rank_objects(&build, store, count);
        pages_free(build.places);
    }
    g_hash_table_unref(build.blocks);
    *repeats = count - build.map.object_count;
    return build.map;
}

AddressMap address_map_attach(const Store *store)
{
    AddressMap map = {.shift = bytes_le64(store_get(store, "address.shift"), 0) & MOST_SHIFT};
    map.regions = store_items(store, "address.regions", sizeof(AddressRegion), &map.region_slots);
    map.cells = store_items(store, "address.cells", sizeof(AddressCell), &map.cell_count);
    map.objects = store_items(store, "address.objects", sizeof(Object), &map.object_count);
    map.sorted = store_items(store, "address.sorted", sizeof(Keyed), &map.sorted_count);
    return map;
}

Object address_map_search(const AddressMap *map, uint64_t address)
{
    const Keyed *found = keyed_find(map->sorted, map->sorted_count, address);
    return found ? found->item : NO_OBJECT;
}
