#include "formats/perfetto/clocks.h"

#include "base/sort.h"

enum { SNAPSHOT_CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIME = 2 };

static void read_snapshot(Clocks *clocks, Bytes snapshot)
{
    uint64_t times[BUILTIN_CLOCKS] = {0};
    bool seen[BUILTIN_CLOCKS] = {false};
    Bytes clock;
    for (ProtoList list = proto_list(snapshot, SNAPSHOT_CLOCKS); proto_next_bytes(&list, &clock);) {
        uint64_t id = proto_number(clock, CLOCK_ID);
        if (id > 0 && id < BUILTIN_CLOCKS) {
            times[id] = proto_number(clock, CLOCK_TIME);
            seen[id] = true;
        }
    }
    for (size_t id = 0; id < BUILTIN_CLOCKS; id++)
        if (seen[id] && seen[CLOCK_BOOT])
            g_array_append_vals(clocks->readings[id], &(Keyed){times[id], clocks->boot_times->len}, 1);
    g_array_append_val(clocks->boot_times, times[CLOCK_BOOT]);
}

void clocks_read(Clocks *clocks, const Trace *trace)
{
    clocks->boot_times = g_array_new(false, false, sizeof(uint64_t));
    for (size_t id = 0; id < BUILTIN_CLOCKS; id++)
        clocks->readings[id] = g_array_new(false, false, sizeof(Keyed));
    Bytes snapshot;
    for (size_t at = 0; trace_next(trace, PACKET_CLOCKS, &at, &snapshot);)
        read_snapshot(clocks, snapshot);
    for (size_t id = 0; id < BUILTIN_CLOCKS; id++)
        if (clocks->readings[id]->len > 1)
            sort_keyed((Keyed *)(void *)clocks->readings[id]->data, clocks->readings[id]->len);
}

void clocks_clear(Clocks *clocks)
{
    g_array_unref(clocks->boot_times);
    for (size_t id = 0; id < BUILTIN_CLOCKS; id++)
        g_array_unref(clocks->readings[id]);
}

/* Goes by the last snapshot before the time, since most clocks stand still while the device sleeps. */
int64_t clocks_boot_time(const Clocks *clocks, uint32_t clock, uint64_t time)
{
    const GArray *readings = clocks->readings[clock < BUILTIN_CLOCKS ? clock : 0];
    if (readings->len == 0)
        return (int64_t)time;
    const Keyed *items = (const Keyed *)(const void *)readings->data;
    Keyed reading = items[MAX(keyed_lower_bound(items, readings->len, time + 1), 1) - 1];
    return (int64_t)(time - reading.key + g_array_index(clocks->boot_times, uint64_t, reading.item));
}
