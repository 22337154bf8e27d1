/* Whole heaps with known leaks, for tests, the demo and the benchmark. */
#ifndef HEAPTUI_TESTS_RAWHEAP_SCENES_H
#define HEAPTUI_TESTS_RAWHEAP_SCENES_H

#include "support/rawheap_arkui.h"

typedef struct {
    const char *name, *description;
    size_t default_count; /* 0 if the scene has one size */
    void (*build)(ArkUi *ui, size_t count);
} Scene;

/* Each ends with one that has no name. */
extern const Scene small_scenes[], large_scenes[];

/* A `count` of 0 is the scene's default. */
bool scene_write(const char *name, size_t count, RawheapStyle style, const char *path, GError **error);

#endif
