/* Packs byte strings end to end, each only once, and knows each by its offset. */
#ifndef HEAPTUI_HEAP_INTERNER_H
#define HEAPTUI_HEAP_INTERNER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Interner {
    uint8_t *bytes; /* in pages; moves as it grows */
    size_t size, room;
    struct InternerSlot *slots;
    size_t count, slot_count;
} Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interner, interner_free)

bool interner_has(const Interner *interner, const void *data, size_t size);

/* Adds the bytes and `padding` zeros after them. Ends the program past 4 GiB in all. */
uint32_t interner_add(Interner *interner, const void *data, size_t size, size_t padding);

#endif
