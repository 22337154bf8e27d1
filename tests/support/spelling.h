/* What a reader says of an object, spelt as one line that a test can compare. The results live until exit. */
#ifndef HEAPTUI_TESTS_SPELLING_H
#define HEAPTUI_TESTS_SPELLING_H

#include "support/support.h"

/* 7, 1.5, true, null, undefined, ? for unknown, - for absent, "text", or a class's name; ~ if weak. */
const char *spell_value(const Heap *heap, Value value);

/* ".id=7 [0]=Page {"key"}=null member=Page". */
const char *spell_fields(const Heap *heap, Object object, bool raw);

/* At most `count` of the fields from `first` on, then " of " and how many there are. */
const char *spell_page(const Heap *heap, Object object, size_t first, size_t count);

/* The link by which the owner holds the target, directly or through storage. Fails the test if there is none.
 */
const char *spell_hop(const Heap *heap, Object owner, Object target);

/* The object at the end of a path of properties, such as "a.b". Fails the test if there is none. */
Object object_at(const Heap *heap, Object object, const char *path);

/* The first object of a class. Fails the test if there is none. */
Object object_of_class(const Heap *heap, const char *name, Role role);

/* Whether one of the summary's notes or limits contains the text. */
bool notes_mention(const Heap *heap, const char *text);

/* Opens every prefix of a file, and the file with each byte changed in turn. Each must be refused or be safe
 * to inspect. Returns how many prefixes opened as complete. */
size_t open_damaged(const Reader *reader, const GByteArray *file);

#endif
