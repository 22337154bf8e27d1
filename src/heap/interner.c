#include "heap/interner.h"

#include "base/fatal.h"
#include "base/pages.h"

#include <string.h>
#include <xxhash.h>

struct InternerSlot {
    uint32_t hash; /* never 0 in a used slot */
    uint32_t offset, size;
};

Interner *interner_new(void)
{
    Interner *interner = g_new0(Interner, 1);
    interner->slot_count = 1024;
    interner->slots = pages_new(struct InternerSlot, interner->slot_count);
    interner->bytes = pages_alloc(0, 1);
    return interner;
}

void interner_free(Interner *interner)
{
    pages_free(interner->bytes);
    pages_free(interner->slots);
    g_free(interner);
}

static void grow_slots(Interner *interner)
{
    size_t slot_count = interner->slot_count * 2;
    struct InternerSlot *slots = pages_new_dense(struct InternerSlot, slot_count);
    for (size_t i = 0; i < interner->slot_count; i++) {
        size_t at = interner->slots[i].hash & (slot_count - 1);
        if (!interner->slots[i].hash)
            continue;
        while (slots[at].hash)
            at = (at + 1) & (slot_count - 1);
        slots[at] = interner->slots[i];
    }
    pages_free(interner->slots);
    interner->slots = slots;
    interner->slot_count = slot_count;
}

static uint32_t append(Interner *interner, const void *data, size_t size, size_t padding)
{
    size_t offset = interner->size;
    interner->size += size + padding;
    if (interner->size >= UINT32_MAX)
        fatal("the dump's names pass the limit of 4 GiB");
    if (interner->size > interner->room) {
        interner->room = interner->size * 2;
        interner->bytes = pages_resize(interner->bytes, interner->room, 1);
    }
    memcpy(interner->bytes + offset, data, size);
    return (uint32_t)offset;
}

/* The slot that holds these bytes, or the free one where they belong. */
static struct InternerSlot *find_slot(const Interner *interner, const void *data, size_t size, uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct InternerSlot *slot = &interner->slots[at];
        if (!slot->hash || (slot->hash == hash && slot->size == size &&
                            memcmp(interner->bytes + slot->offset, data, size) == 0))
            return slot;
    }
}

static uint32_t hash_of(const void *data, size_t size)
{
    return (uint32_t)XXH3_64bits(data, size) | UINT32_C(1) << 31;
}

bool interner_has(const Interner *interner, const void *data, size_t size)
{
    return find_slot(interner, data, size, hash_of(data, size))->hash != 0;
}

uint32_t interner_add(Interner *interner, const void *data, size_t size, size_t padding)
{
    if (interner->count * 2 >= interner->slot_count)
        grow_slots(interner);
    uint32_t hash = hash_of(data, size);
    struct InternerSlot *slot = find_slot(interner, data, size, hash);
    if (!slot->hash) {
        *slot = (struct InternerSlot){hash, append(interner, data, size, padding), (uint32_t)size};
        interner->count++;
    }
    return slot->offset;
}
