/* What unit tests share: cmocka, scratch files, the corpus, and opening a dump. */
#ifndef HEAPTUI_TESTS_SUPPORT_H
#define HEAPTUI_TESTS_SUPPORT_H

#include "analysis/dump.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A copy that lives until exit. GLib's own interning abandons a table now and then, which looks like a leak.
 */
const char *lasting_text(const char *text);

/* A path in a folder that is removed at exit. Like the other paths here, it lives until then. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *data, size_t size);

/* The path of a corpus file such as "ark/shop/shop.v1.rawheap", unpacked first if it is stored as .zst. Skips
 * the test if there is no corpus. */
const char *corpus_file(const char *name);

/* Builds the index, saves it, and returns the dump as a second open finds it. Fails the test on any error. */
Dump *open_dump(const char *path);
Dump *open_dump_with(const char *path, const LoadOptions *options);

/* Fails the test unless opening fails with a message that contains `cause`. */
void assert_refused(const char *path, const char *cause);

/* Fails the test if there is no such object. */
Object object_with_id(const Heap *heap, uint64_t id);

/* Calls each of the reader's functions on every object and reference, to show that none of them faults. */
void exercise_reader(const Heap *heap);

#endif
