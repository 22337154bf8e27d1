/* What the HPROF unit tests share: opening a written dump, and its objects and references as short texts. The
 * texts live until exit. */
#ifndef HEAPTUI_TESTS_HPROF_CHECKS_H
#define HEAPTUI_TESTS_HPROF_CHECKS_H

#include "support/hprof_writer.h"
#include "support/support.h"

const char *hprof_save(const Hprof *hprof);

/* Ends the dump, and opens it. */
Dump *hprof_open(Hprof *hprof);

const char *class_name_of(const Heap *heap, Object object);

/* A string's content in quotes, a number, or any other object's class. */
const char *describe_value(const Heap *heap, Value value);

/* `.name=1 [0]=null has="member" {"key"}="value"`, without the class. */
const char *describe_fields(const Heap *heap, Object object);

/* The label of the hop from the owner, through any storage, to the target. */
const char *describe_hop(const Heap *heap, Object owner, Object target);

/* The summary's notes and limits, one a line. */
const char *describe_notes(const Heap *heap);

/* The detail of the first root of this kind on the object; NULL if there is no such root. */
const char *root_detail(const Heap *heap, Object object, const char *kind);

typedef enum { UNTESTED, FAILS, PASSES } Outcome;
Outcome predicate_outcome(const Heap *heap, const char *predicate, uint64_t id);

#endif
