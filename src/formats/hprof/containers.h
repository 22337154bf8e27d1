/* Lists, maps and sets as the program sees them. Any thread may use these. */
#ifndef HEAPTUI_FORMATS_HPROF_CONTAINERS_H
#define HEAPTUI_FORMATS_HPROF_CONTAINERS_H

#include "formats/hprof/java.h"

typedef struct {
    const Java *java;
    Role role;     /* ROLE_ARRAY, ROLE_MAP or ROLE_SET */
    bool in_keys;  /* a set that keeps its members as the keys of a map */
    Object object; /* the one that does the work: the container, or what it wraps */
    Body body;
    Form form;
    Body array, keys; /* for the forms that have them */
    uint32_t start;   /* the index in the array of the first element */
} Container;

/* False if the object is no container that the reader knows. */
bool container_open(Container *container, const Java *java, Object object);

/* The number of entries by the container's own count, which saves a walk. */
size_t container_size(const Container *container);

typedef struct {
    const Container *container;
    size_t count;
    GArray *places; /* uint32_t: nodes, or indexes among gaps; NULL if entries lie side by side */
} Entries;

typedef struct {
    Value key, value; /* a list's element and a set's member are values */
} Entry;

/* Walks the container if it must. Long walks are remembered. */
Entries entries_open(const Container *container);
void entries_close(Entries *entries);
Entry entries_at(const Entries *entries, size_t index);

/* The key that goes with an index in the container's array; VALUE_ABSENT if that index holds a key. */
Value container_key_at(const Container *container, uint32_t index);

/* The position in a linked list of one of its nodes, or NO_INDEX. */
int64_t container_position(const Container *container, Object node);

#endif
