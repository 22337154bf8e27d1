/* Which dumps a trace holds: each heap graph, and each heapprofd dump of one heap of one process. */
#ifndef HEAPTUI_FORMATS_PERFETTO_CATALOG_H
#define HEAPTUI_FORMATS_PERFETTO_CATALOG_H

#include "formats/perfetto/processes.h"

/* The field of a HeapGraph that a part counts. */
enum { GRAPH_OBJECTS = 2 };

/* A HeapGraph or a ProcessHeapSamples message. */
typedef struct {
    Bytes bytes;
    uint64_t objects;
} Part;

typedef struct {
    PacketKind kind; /* PACKET_GRAPH or PACKET_PROFILE */
    uint32_t pid;
    int64_t time; /* nanoseconds since boot */
    char *heap;   /* that was sampled; empty for a graph */
    GArray *parts;
    uint64_t objects; /* in all of them */

    /* The run of continued packets that it came in. */
    uint32_t sequence;
    size_t first_packet, last_packet;
    bool has_gap, has_end;
} TraceDump;

/* A dump every second for a day stays below this. */
enum { CATALOG_MOST_DUMPS = 100000 };

/* TraceDumps by process, then by time. The list stops once it is past the limit. */
GPtrArray *catalog_list(const Trace *trace, Task *task);

/* "PROCESS (pid N) WHAT · TIME" for each dump; NULL-ended. Those of one series differ only in the time. */
char **catalog_titles(const GPtrArray *dumps, const Processes *processes);

/* Samples of the Java heap count allocations, and never see frees. */
bool catalog_is_java_sampling(const TraceDump *dump);

static inline const Part *dump_part(const TraceDump *dump, size_t number)
{
    return &g_array_index(dump->parts, Part, number);
}

#endif
