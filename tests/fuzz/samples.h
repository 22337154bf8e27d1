/* Files to work on: small, sound dumps, and the input itself. */
#ifndef HEAPTUI_TESTS_FUZZ_SAMPLES_H
#define HEAPTUI_TESTS_FUZZ_SAMPLES_H

#include "heap/heap.h"

typedef enum {
    SAMPLE_RAWHEAP,
    SAMPLE_STATIC_RAWHEAP,
    SAMPLE_ARK_JSON,
    SAMPLE_V8,
    SAMPLE_HPROF,
    SAMPLE_PERFETTO,
    SAMPLE_DART,
    SAMPLES
} Sample;

/* Writes the file on first use. */
const char *sample_path(Sample sample);

/* The path of a file in memory that holds these bytes until the next call. */
const char *memory_file(Bytes bytes);

/* Aborts if an object of a small dump lists so many fields that the number can only have been claimed. */
void check_field_counts(const Heap *heap);

#endif
