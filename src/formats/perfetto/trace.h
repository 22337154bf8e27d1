/* A trace's framing: its packets in order, unpacked, without those that say nothing about heaps. */
#ifndef HEAPTUI_FORMATS_PERFETTO_TRACE_H
#define HEAPTUI_FORMATS_PERFETTO_TRACE_H

#include "base/task.h"
#include "formats/perfetto/proto.h"
#include "heap/limits.h"

/* What a packet carries, by its field in TracePacket. */
typedef enum {
    PACKET_OTHER = 0,
    PACKET_PROCESSES = 2,
    PACKET_CLOCKS = 6,
    PACKET_PROFILE = 37,
    PACKET_PACKAGES = 47,
    PACKET_ZLIB = 50,
    PACKET_GRAPH = 56,
    PACKET_SYMBOLS = 61,
    PACKET_RENAMES = 64,
    PACKET_ART_PROCESS = 131,
    PACKET_ZSTD = 133,
} PacketKind;

typedef struct {
    Bytes body;
    Bytes interned;
    uint64_t time;
    uint32_t sequence;
    uint32_t clock; /* 0 for boot time */
    PacketKind kind;
    bool has_time;
    bool resets; /* the sequence's interned data */
} Packet;

typedef struct {
    GArray *packets;
    GPtrArray *buffers; /* in which unpacked packets lie */
    uint64_t file_size;
    bool cut_short;
    uint64_t damaged; /* packets that could not be read */
} Trace;

bool trace_recognise(Bytes start);
Claims trace_claims(Bytes start);

/* Clear the trace whether or not this fails. */
bool trace_read(Trace *trace, Bytes file, Task *task, GError **error);
void trace_clear(Trace *trace);

static inline const Packet *trace_packet(const Trace *trace, size_t number)
{
    return &g_array_index(trace->packets, Packet, number);
}

/* Steps to the next packet of a kind. Start with `number` at 0. */
bool trace_next(const Trace *trace, PacketKind kind, size_t *number, Bytes *body);

#endif
