/* What loading either kind of dump starts from. */
#ifndef HEAPTUI_FORMATS_PERFETTO_LOAD_H
#define HEAPTUI_FORMATS_PERFETTO_LOAD_H

#include "formats/perfetto/catalog.h"
#include "formats/perfetto/renames.h"
#include "heap/builder.h"

typedef struct {
    Builder *builder;
    Task *task;
    const Trace *trace;
    const TraceDump *dump;
    const Process *process;
    const Renames *renames;
} TraceLoad;

bool heap_graph_load(const TraceLoad *load, GError **error);
bool samples_load(const TraceLoad *load, GError **error);

#endif
