/* Small, sound dumps, for the targets whose input is something else. */
#ifndef HEAPTUI_TESTS_FUZZ_SAMPLES_H
#define HEAPTUI_TESTS_FUZZ_SAMPLES_H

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

#endif
