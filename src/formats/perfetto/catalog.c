#include "formats/perfetto/catalog.h"

#include "base/sort.h"
#include "formats/perfetto/clocks.h"

#include <inttypes.h>

enum { GRAPH_PID = 1, GRAPH_CONTINUED = 5, GRAPH_INDEX = 6 };
enum { PROFILE_DUMPS = 5, PROFILE_CONTINUED = 6, PROFILE_INDEX = 7 };
enum { SAMPLES_PID = 1, SAMPLES_TIME = 9, SAMPLES_HEAP = 11 };

#define NATIVE_HEAP "libc.malloc"
#define JAVA_HEAP "com.android.art"

/* The fields of a HeapGraph that lie scattered among its objects. */
typedef struct {
    uint64_t index, objects;
    uint32_t pid;
    bool continued, damaged;
} GraphHeader;

/* What is open on one sequence. */
typedef struct {
    TraceDump *graph;
    uint64_t next_graph_index, next_profile_index;
    GHashTable *samples; /* the TraceDumps of the open run of profile packets, by process, time and heap */
    size_t first_packet, last_packet;
    bool has_gap;
} Sequence;

typedef struct {
    const Trace *trace;
    Clocks clocks;
    GraphHeader *headers;  /* one for each packet */
    GHashTable *sequences; /* by id */
    GPtrArray *dumps;
} Listing;

static void read_graph_headers(void *context, size_t begin, size_t end)
{
    Listing *listing = context;
    for (size_t number = begin; number < end; number++) {
        const Packet *packet = trace_packet(listing->trace, number);
        GraphHeader header = {0};
        Cursor cursor = {packet->body};
        for (ProtoField field; packet->kind == PACKET_GRAPH && proto_next(&cursor, &field);) {
            if (field.tag == BYTES_TAG(GRAPH_OBJECTS))
                header.objects += 1 + proto_skip_short(&cursor, BYTES_TAG(GRAPH_OBJECTS));
            else if (field.tag == NUMBER_TAG(GRAPH_PID))
                header.pid = (uint32_t)field.number;
            else if (field.tag == NUMBER_TAG(GRAPH_CONTINUED))
                header.continued = field.number != 0;
            else if (field.tag == NUMBER_TAG(GRAPH_INDEX))
                header.index = field.number;
        }
        header.damaged = cursor.overrun;
        listing->headers[number] = header;
    }
}

static TraceDump *start_dump(Listing *listing, size_t number, uint32_t pid, int64_t time, const char *heap)
{
    const Packet *packet = trace_packet(listing->trace, number);
    TraceDump *dump = g_new(TraceDump, 1);
    *dump = (TraceDump){.kind = packet->kind,
                        .pid = pid,
                        .time = time,
                        .heap = g_strdup(heap),
                        .parts = g_array_new(false, false, sizeof(Part)),
                        .sequence = packet->sequence};
    g_ptr_array_add(listing->dumps, dump);
    return dump;
}

static void free_dump(void *item)
{
    TraceDump *dump = item;
    g_free(dump->heap);
    g_array_unref(dump->parts);
    g_free(dump);
}

static void list_graph_packet(Listing *listing, Sequence *sequence, size_t number)
{
    const Packet *packet = trace_packet(listing->trace, number);
    const GraphHeader *header = &listing->headers[number];
    int64_t time = clocks_boot_time(&listing->clocks, packet->clock, packet->time);
    TraceDump *dump = sequence->graph;
    /* Where a dump's last packet was lost, only the process or the time shows that another has begun. */
    if (!dump || (header->pid && header->pid != dump->pid) ||
        (header->index != sequence->next_graph_index && packet->has_time && time != dump->time)) {
        dump = start_dump(listing, number, header->pid, time, "");
        sequence->next_graph_index = 0;
    }
    g_array_append_vals(dump->parts, &(Part){packet->body, header->objects}, 1);
    dump->objects += header->objects;
    dump->has_gap |= header->damaged || header->index != sequence->next_graph_index;
    dump->has_end = !header->continued && !header->damaged;
    sequence->next_graph_index = header->index + 1;
    sequence->graph = dump->has_end ? NULL : dump;
}

static void end_run(Sequence *sequence, bool has_end)
{
    g_autoptr(GHashTable) samples = g_steal_pointer(&sequence->samples);
    GHashTableIter items;
    g_hash_table_iter_init(&items, samples);
    for (void *item; g_hash_table_iter_next(&items, NULL, &item);) {
        TraceDump *dump = item;
        dump->first_packet = sequence->first_packet;
        dump->last_packet = sequence->last_packet;
        dump->has_gap = sequence->has_gap;
        dump->has_end = has_end;
    }
}

static void free_sequence(void *item)
{
    Sequence *sequence = item;
    if (sequence->samples)
        end_run(sequence, false);
    g_free(sequence);
}

/* A dump that spans packets repeats its process, time and heap in each. */
static void list_samples(Listing *listing, Sequence *sequence, size_t number, Bytes samples)
{
    const Packet *packet = trace_packet(listing->trace, number);
    uint32_t pid = (uint32_t)proto_number(samples, SAMPLES_PID);
    ProtoField time = proto_find(samples, NUMBER_TAG(SAMPLES_TIME));
    g_autofree char *heap = proto_text(samples, SAMPLES_HEAP);
    g_autofree char *key = g_strdup_printf("%" PRIu32 " %" PRIu64 " %s", pid, time.number, heap);
    TraceDump *dump = g_hash_table_lookup(sequence->samples, key);
    if (!dump) {
        dump = start_dump(listing, number, pid,
                          time.tag ? clocks_boot_time(&listing->clocks, CLOCK_COARSE, time.number)
                                   : clocks_boot_time(&listing->clocks, packet->clock, packet->time),
                          *heap ? heap : NATIVE_HEAP);
        g_hash_table_insert(sequence->samples, g_steal_pointer(&key), dump);
    }
    g_array_append_vals(dump->parts, &(Part){samples, 0}, 1);
}

static void list_profile_packet(Listing *listing, Sequence *sequence, size_t number)
{
    Bytes profile = trace_packet(listing->trace, number)->body, samples;
    if (!sequence->samples) {
        sequence->samples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        sequence->first_packet = number;
        sequence->has_gap = false;
    }
    ProtoList list = proto_list(profile, PROFILE_DUMPS);
    while (listing->dumps->len <= CATALOG_MOST_DUMPS && proto_next_bytes(&list, &samples))
        list_samples(listing, sequence, number, samples);
    uint64_t index = proto_number(profile, PROFILE_INDEX);
    /* In traces that were joined end to end, the count starts again. */
    bool restarts = index == 0 && sequence->first_packet == number;
    sequence->has_gap |= list.message.overrun || (index != sequence->next_profile_index && !restarts);
    sequence->next_profile_index = index + 1;
    sequence->last_packet = number;
    if (!proto_number(profile, PROFILE_CONTINUED))
        end_run(sequence, true);
}

static int compare_dumps(const void *left, const void *right)
{
    const TraceDump *a = *(TraceDump *const *)left, *b = *(TraceDump *const *)right;
    if (a->pid != b->pid)
        return ORDER(a->pid, b->pid);
    return a->time != b->time ? ORDER(a->time, b->time) : strcmp(a->heap, b->heap);
}

GPtrArray *catalog_list(const Trace *trace, Task *task)
{
    size_t count = trace->packets->len;
    g_autofree GraphHeader *headers = g_new0(GraphHeader, count);
    Listing listing = {.trace = trace,
                       .headers = headers,
                       .sequences = g_hash_table_new_full(NULL, NULL, NULL, free_sequence),
                       .dumps = g_ptr_array_new_with_free_func(free_dump)};
    clocks_read(&listing.clocks, trace);
    task_begin(task, "Listing dumps", count);
    task_for(task, count, 4, read_graph_headers, &listing);
    for (size_t number = 0;
         number < count && listing.dumps->len <= CATALOG_MOST_DUMPS && !task_cancelled(task); number++) {
        const Packet *packet = trace_packet(trace, number);
        if (packet->kind != PACKET_GRAPH && packet->kind != PACKET_PROFILE)
            continue;
        void *key = GUINT_TO_POINTER(packet->sequence);
        Sequence *sequence = g_hash_table_lookup(listing.sequences, key);
        if (!sequence)
            g_hash_table_insert(listing.sequences, key, sequence = g_new0(Sequence, 1));
        if (packet->kind == PACKET_GRAPH)
            list_graph_packet(&listing, sequence, number);
        else
            list_profile_packet(&listing, sequence, number);
    }
    g_hash_table_unref(listing.sequences);
    clocks_clear(&listing.clocks);
    g_ptr_array_sort(listing.dumps, compare_dumps);
    return listing.dumps;
}

bool catalog_is_java_sampling(const TraceDump *dump)
{
    return g_str_equal(dump->heap, JAVA_HEAP);
}

static char *describe_contents(const TraceDump *dump)
{
    if (dump->kind == PACKET_GRAPH)
        return g_strdup("Java heap");
    if (catalog_is_java_sampling(dump))
        return g_strdup("Java allocations");
    return g_str_equal(dump->heap, NATIVE_HEAP) ? g_strdup("native heap samples")
                                                : g_strdup_printf("%.100s samples", dump->heap);
}

enum { NANOSECONDS = 1000000000 };

/* Milliseconds, unless it takes more to tell a process's dumps apart. */
static int decimals_needed(const GPtrArray *dumps)
{
    for (size_t i = 1; i < dumps->len; i++) {
        const TraceDump *before = dumps->pdata[i - 1], *dump = dumps->pdata[i];
        if (before->pid == dump->pid && before->time != dump->time &&
            before->time / (NANOSECONDS / 1000) == dump->time / (NANOSECONDS / 1000))
            return 9;
    }
    return 3;
}

char **catalog_titles(const GPtrArray *dumps, const Processes *processes)
{
    char **titles = g_new0(char *, dumps->len + 1);
    int decimals = decimals_needed(dumps);
    for (size_t i = 0; i < dumps->len; i++) {
        const TraceDump *dump = dumps->pdata[i];
        const char *name = processes_find(processes, dump->pid)->name;
        g_autofree char *contents = describe_contents(dump);
        uint64_t time = dump->time < 0 ? -(uint64_t)dump->time : (uint64_t)dump->time;
        char fraction[16];
        g_snprintf(fraction, sizeof fraction, "%09" PRIu64, time % NANOSECONDS);
        titles[i] = g_strdup_printf("%.200s (pid %" PRIu32 ") %s · %s%" PRIu64 ".%.*s s",
                                    name ? name : "process", dump->pid, contents, dump->time < 0 ? "-" : "",
                                    time / NANOSECONDS, decimals, fraction);
    }
    return titles;
}
