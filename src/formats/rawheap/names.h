/* The name section: the text that each address bears, and how far it can be trusted. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_NAMES_H
#define HEAPTUI_FORMATS_RAWHEAP_NAMES_H

#include "formats/rawheap/load.h"

typedef struct {
    const Load *load;
    struct Name *entries; /* entry 0 stands for no name */
    uint32_t *entry_of;   /* by object */
    GHashTable *strays;   /* addresses of no object, to entries */
} Names;

Names names_read(const Load *load);
void names_clear(Names *names);

/* No bytes if the object has no name, or is NO_OBJECT. */
Bytes names_text(const Names *names, Object object);

/* The text at an address outside the heap, such as a module's name. */
Bytes names_native_text(const Names *names, uint64_t address);

/* The object's name, taken apart; NULL if it has none that can be trusted. */
const Class *names_class(Names *names, Object object);

#endif
