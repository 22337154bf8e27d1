/* What the tests of the rawheap reader ask of a heap. */
#ifndef HEAPTUI_TESTS_RAWHEAP_CHECKS_H
#define HEAPTUI_TESTS_RAWHEAP_CHECKS_H

#include "support/support.h"

/* Builds the index in memory. NULL, with the error set, if the file is refused. */
Dump *try_dump(const char *path, GError **error);

/* A copy of a dump's bytes, and their number without the metadata trailer. */
GByteArray *read_dump(const char *path);
size_t length_without_trailer(const GByteArray *dump);

/* How many reachable objects have this property set to true. */
size_t count_flagged(const Dump *dump, const char *flag);

/* Like `Page`, `class Page`, `"text"`, `weak Page`, `7` or `true`. These texts live until exit. */
const char *show_value(const Heap *heap, Value value);

/* An object's fields as `.name = VALUE, [3] = VALUE, entry "key" = VALUE`, without its prototype. */
const char *show_fields(const Heap *heap, Object object);

/* The link by which the owner holds the target, directly or through storage. */
const char *show_hop(const Heap *heap, Object owner, Object target);

#endif
