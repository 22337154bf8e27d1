#include "formats/waypoints.h"

/* A list for each range of the scan, so threads share nothing and the lists join up in order. */
struct WaypointLog {
    size_t range_count;
    GArray *ranges[];
};

WaypointLog *waypoint_log_new(Object count)
{
    size_t range_count = count / SCAN_GRAIN + 1;
    WaypointLog *log = g_malloc0(sizeof *log + range_count * sizeof(GArray *));
    log->range_count = range_count;
    return log;
}

void waypoint_log_free(WaypointLog *log)
{
    for (size_t i = 0; i < log->range_count; i++)
        g_clear_pointer(&log->ranges[i], g_array_unref);
    g_free(log);
}

void waypoint_log_add(WaypointLog *log, Waypoint waypoint)
{
    GArray **range = &log->ranges[waypoint.object / SCAN_GRAIN];
    if (!*range)
        *range = g_array_new(false, false, sizeof waypoint);
    g_array_append_val(*range, waypoint);
}

Waypoints waypoints_put(const WaypointLog *log, Store *store)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Waypoint));
    for (size_t i = 0; i < log->range_count; i++)
        if (log->ranges[i])
            g_array_append_vals(all, log->ranges[i]->data, log->ranges[i]->len);
    return (Waypoints){store_put_copy(store, "waypoints", all->data, all->len * sizeof(Waypoint)), all->len};
}

Waypoints waypoints_attach(const Store *store)
{
    Waypoints waypoints;
    waypoints.items = store_items(store, "waypoints", sizeof(Waypoint), &waypoints.count);
    return waypoints;
}

static Waypoint last_within(Waypoints waypoints, Waypoint start, uint64_t index, uint32_t ordinal)
{
    size_t low = 0, high = waypoints.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Waypoint *at = &waypoints.items[middle];
        if (at->object == start.object && at->index <= index && at->ordinal <= ordinal) {
            start = *at;
            low = middle + 1;
        } else if (at->object < start.object) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}

Waypoint waypoint_before_item(Waypoints waypoints, Waypoint start, uint64_t index)
{
    return index < WAYPOINT_STRIDE ? start : last_within(waypoints, start, index, UINT32_MAX);
}

Waypoint waypoint_before_ref(Waypoints waypoints, Waypoint start, uint32_t ordinal)
{
    return last_within(waypoints, start, UINT64_MAX, ordinal);
}
