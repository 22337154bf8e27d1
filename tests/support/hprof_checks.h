/* What the HPROF unit tests share. */
#ifndef HEAPTUI_TESTS_HPROF_CHECKS_H
#define HEAPTUI_TESTS_HPROF_CHECKS_H

#include "support/hprof_writer.h"
#include "support/spelling.h"

const char *hprof_save(const Hprof *hprof);

/* Ends the dump, and opens it. */
Dump *hprof_open(Hprof *hprof);

const char *class_name_of(const Heap *heap, Object object);

/* spell_fields, without the class at its end. */
const char *spell_contents(const Heap *heap, uint64_t id);

/* The detail of the first root of this kind on the object; NULL if there is no such root. */
const char *root_detail(const Heap *heap, Object object, const char *kind);

typedef enum { UNTESTED, FAILS, PASSES } Outcome;
Outcome predicate_outcome(const Heap *heap, const char *predicate, uint64_t id);

#endif
