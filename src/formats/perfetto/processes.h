/* What a trace says of its processes. */
#ifndef HEAPTUI_FORMATS_PERFETTO_PROCESSES_H
#define HEAPTUI_FORMATS_PERFETTO_PROCESSES_H

#include "formats/perfetto/trace.h"

typedef struct {
    char *name, *package; /* NULL if unknown */
    uint32_t uid;

    /* The allocation that threw an OutOfMemoryError, if one did. */
    bool out_of_memory;
    uint64_t failed_bytes, free_bytes, failed_at;
} Process;

typedef GHashTable Processes;

Processes *processes_read(const Trace *trace);

/* Never NULL. */
const Process *processes_find(const Processes *processes, uint32_t pid);

#endif
