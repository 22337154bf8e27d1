#include "formats/perfetto/trace.h"

#include "base/text.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { TRACE_PACKET = 1 };
enum { TIMESTAMP = 8, SEQUENCE = 10, INTERNED = 12, FLAGS = 13, STATE_CLEARED = 41, CLOCK = 58 };
enum { FLAG_STATE_CLEARED = 1 };

/* All compressed packets together may unpack to this much. Heap graphs shrink to about a quarter. Two
 * unpacked bytes can make an object or a packet that takes a hundred in memory, so the allowance is small. */
enum { UNPACKED_ALLOWANCE = 1 << 20, UNPACKED_PER_BYTE = 100 };

/* The same holds all along for the packed bytes used so far, give or take this much. */
enum { UNPACKED_LEAD = 64 << 20 };

static bool is_compressed(PacketKind kind)
{
    return kind == PACKET_ZLIB || kind == PACKET_ZSTD;
}

static void note_field(Packet *packet, const ProtoField *field)
{
    switch (field->tag) {
    case NUMBER_TAG(TIMESTAMP):
        packet->time = field->number;
        packet->has_time = true;
        break;
    case NUMBER_TAG(SEQUENCE):
        packet->sequence = (uint32_t)field->number;
        break;
    case NUMBER_TAG(CLOCK):
        packet->clock = (uint32_t)field->number;
        break;
    case NUMBER_TAG(FLAGS):
    case NUMBER_TAG(STATE_CLEARED):
        packet->resets |= field->number & FLAG_STATE_CLEARED;
        break;
    case BYTES_TAG(INTERNED):
        packet->interned = field->bytes;
        break;
    case BYTES_TAG(PACKET_PROCESSES):
    case BYTES_TAG(PACKET_CLOCKS):
    case BYTES_TAG(PACKET_PROFILE):
    case BYTES_TAG(PACKET_PACKAGES):
    case BYTES_TAG(PACKET_ZLIB):
    case BYTES_TAG(PACKET_GRAPH):
    case BYTES_TAG(PACKET_SYMBOLS):
    case BYTES_TAG(PACKET_RENAMES):
    case BYTES_TAG(PACKET_ART_PROCESS):
    case BYTES_TAG(PACKET_ZSTD):
        packet->kind = (PacketKind)(field->tag >> 3);
        packet->body = field->bytes;
        break;
    default:
        break;
    }
}

/* False if it is malformed. With `cut`, its last field may end early. */
static bool parse_packet(Bytes bytes, bool cut, Packet *packet)
{
    *packet = (Packet){0};
    Cursor cursor = {bytes};
    ProtoField field;
    while (proto_next(&cursor, &field))
        note_field(packet, &field);
    if (!cut || !proto_is_cut(&field))
        return !cursor.overrun;
    note_field(packet, &field);
    return true;
}

/* A trace has no magic, and starts with the same byte as a text whose first line is empty. The tags of heap
 * data cannot occur in text, so one is proof. Other packets must be whole, well-formed and several. */
bool trace_recognise(Bytes start)
{
    enum { LOOKED_AT = 64 << 10, ENOUGH_PACKETS = 3 };
    Cursor cursor = {bytes_slice(start, 0, LOOKED_AT)};
    unsigned likely = 0;
    while (cursor_left(&cursor) > 0 && likely < ENOUGH_PACKETS) {
        ProtoField field;
        Packet packet;
        bool cut = !proto_next(&cursor, &field);
        if (field.tag != BYTES_TAG(TRACE_PACKET))
            return false;
        if (!parse_packet(field.bytes, cut, &packet))
            return cut && likely > 0;
        bool holds_dump =
            packet.kind == PACKET_PROFILE || packet.kind == PACKET_GRAPH || is_compressed(packet.kind);
        if (holds_dump || (!cut && packet.kind > PACKET_PROFILE))
            return true;
        likely += !cut && (packet.sequence || packet.kind != PACKET_OTHER);
    }
    return likely > 0;
}

Claims trace_claims(G_GNUC_UNUSED Bytes start)
{
    return (Claims){.reference_bytes = 1};
}

/* Appends the packets in the bytes. Of one that is cut, only compressed data is of use: the sequence that the
 * rest belongs to is written last. */
static void split(Trace *trace, Bytes bytes, const Task *task)
{
    for (Cursor cursor = {bytes}; cursor_left(&cursor) > 0 && !cursor.overrun && !task_cancelled(task);) {
        ProtoField field;
        Packet packet;
        bool cut = !proto_next(&cursor, &field);
        trace->cut_short = cut;
        if (field.tag != BYTES_TAG(TRACE_PACKET))
            continue;
        if (!parse_packet(field.bytes, cut, &packet))
            trace->damaged += !cut;
        else if (cut ? is_compressed(packet.kind) : packet.kind || packet.interned.size || packet.resets)
            g_array_append_val(trace->packets, packet);
    }
}

/* One compressed packet, on its way to being a trace. */
typedef struct {
    Packet packed;
    uint8_t *data;
    size_t used, size, room;
    Trace inner;
} Block;

typedef struct {
    Block *blocks;
    Task *task;
    uint64_t allowed;
    _Atomic uint64_t used, unpacked;
    atomic_bool excessive;
} Unpacking;

/* Accounts for what a step used and wrote, and makes room for the next. False once there should be no next.
 */
static bool take_output(Unpacking *unpacking, Block *block, size_t used, size_t written)
{
    enum { LONGEST_STEP = 16 << 20 };
    block->size += written;
    block->used += used;
    unpacking->used += used;
    unpacking->unpacked += written;
    uint64_t unpacked = unpacking->unpacked;
    if (unpacked > unpacking->allowed || unpacked > UNPACKED_LEAD + unpacking->used * UNPACKED_PER_BYTE)
        unpacking->excessive = true;
    if (unpacking->excessive || task_cancelled(unpacking->task))
        return false;
    if (block->size == block->room) {
        block->room += MIN(MAX(block->room, 6 * block->packed.body.size + 64), LONGEST_STEP);
        block->data = g_realloc(block->data, block->room);
    }
    return true;
}

/* These two keep what they could unpack, and tell whether that was all. */
static bool unpack_zlib(Unpacking *unpacking, Block *block)
{
    z_stream stream = {.next_in = block->packed.body.data,
                       .avail_in = (uInt)MIN(block->packed.body.size, UINT_MAX)};
    int status = inflateInit(&stream);
    while (take_output(unpacking, block, stream.total_in - block->used, stream.total_out - block->size) &&
           status == Z_OK) {
        stream.next_out = block->data + block->size;
        stream.avail_out = (uInt)(block->room - block->size);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    if (status == Z_DATA_ERROR)
        block->size = 0;
    return status == Z_STREAM_END;
}

static bool unpack_zstd(Unpacking *unpacking, Block *block)
{
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    ZSTD_inBuffer in = {block->packed.body.data, block->packed.body.size, 0};
    ZSTD_outBuffer out = {0};
    size_t wanted = 1;
    while (take_output(unpacking, block, in.pos - block->used, out.pos) && stream && !ZSTD_isError(wanted) &&
           (in.pos < in.size || (wanted && out.pos == out.size))) {
        out = (ZSTD_outBuffer){block->data + block->size, block->room - block->size, 0};
        wanted = ZSTD_decompressStream(stream, &out, &in);
    }
    ZSTD_freeDCtx(stream);
    if (ZSTD_isError(wanted))
        block->size = 0;
    return wanted == 0;
}

static void unpack_blocks(void *context, size_t begin, size_t end)
{
    Unpacking *unpacking = context;
    for (Block *block = unpacking->blocks + begin; block < unpacking->blocks + end; block++) {
        bool whole =
            block->packed.kind == PACKET_ZLIB ? unpack_zlib(unpacking, block) : unpack_zstd(unpacking, block);
        block->data = g_realloc(block->data, block->size);
        block->inner.packets = g_array_new(false, false, sizeof(Packet));
        split(&block->inner, (Bytes){block->data, block->size}, unpacking->task);
        block->inner.damaged += !whole || block->inner.cut_short;
        if (block->inner.packets->len == 0)
            g_clear_pointer(&block->data, g_free);
    }
}

static void adopt_block(Trace *trace, Block *block)
{
    g_autoptr(GArray) packets = block->inner.packets;
    g_ptr_array_add(trace->buffers, block->data);
    trace->damaged += block->inner.damaged;
    for (size_t i = 0; packets && i < packets->len; i++) {
        const Packet *packet = trace_packet(&block->inner, i);
        if (is_compressed(packet->kind)) /* no writer nests them */
            trace->damaged++;
        else
            g_array_append_vals(trace->packets, packet, 1);
    }
}

bool trace_read(Trace *trace, Bytes file, Task *task, GError **error)
{
    g_autoptr(GArray) packets = g_array_new(false, false, sizeof(Packet));
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
    Trace outer = {.packets = packets, .file_size = file.size};
    task_begin(task, "Reading packets", 0);
    split(&outer, file, task);
    for (size_t i = 0; i < packets->len; i++)
        if (is_compressed(trace_packet(&outer, i)->kind))
            g_array_append_vals(blocks, &(Block){.packed = *trace_packet(&outer, i)}, 1);

    SizeLimit limit = limits_on_size(trace_claims(file));
    Unpacking unpacking = {(Block *)(void *)blocks->data, task,
                           MIN(UNPACKED_ALLOWANCE + (uint64_t)file.size * UNPACKED_PER_BYTE, limit.bytes)};
    task_begin(task, "Unpacking packets", blocks->len);
    task_for(task, blocks->len, 1, unpack_blocks, &unpacking);

    *trace = outer;
    trace->packets = g_array_new(false, false, sizeof(Packet));
    trace->buffers = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0, block = 0; i < packets->len; i++) {
        if (is_compressed(trace_packet(&outer, i)->kind))
            adopt_block(trace, &unpacking.blocks[block++]);
        else
            g_array_append_vals(trace->packets, trace_packet(&outer, i), 1);
    }
    if (unpacking.unpacked > limit.bytes)
        return failure(error, "has packets that unpack to more than the limit of %s %s",
                       figure_size(limit.bytes).text, limit.scope);
    if (unpacking.excessive)
        return failure(error, "is corrupt: its packets unpack to more than %d times their size",
                       UNPACKED_PER_BYTE);
    return task_check(task, error);
}

void trace_clear(Trace *trace)
{
    g_clear_pointer(&trace->packets, g_array_unref);
    g_clear_pointer(&trace->buffers, g_ptr_array_unref);
}

bool trace_next(const Trace *trace, PacketKind kind, size_t *number, Bytes *body)
{
    while (*number < trace->packets->len) {
        const Packet *packet = trace_packet(trace, (*number)++);
        if (packet->kind == kind) {
            *body = packet->body;
            return true;
        }
    }
    return false;
}
