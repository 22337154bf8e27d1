/* Places from which to resume reading a long list in the dump. Its items vary in width and not all of them
 * are references, so neither item N nor reference N can be found by arithmetic. */
#ifndef HEAPTUI_FORMATS_WAYPOINTS_H
#define HEAPTUI_FORMATS_WAYPOINTS_H

#include "heap/builder.h"

/* A list has a waypoint at each multiple of this but 0. */
enum { WAYPOINT_STRIDE = 64 };

typedef struct {
    uint64_t offset;  /* of the item, in the file */
    uint64_t index;   /* of the item, in its list */
    Object object;    /* whose list it is */
    uint32_t ordinal; /* how many references come before the item */
} Waypoint;

typedef struct {
    const Waypoint *items;
    size_t count;
} Waypoints;

/* The waypoints that a scan has passed. */
typedef struct WaypointLog WaypointLog;

WaypointLog *waypoint_log_new(Object count);
void waypoint_log_free(WaypointLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WaypointLog, waypoint_log_free)

/* From a ScanFunction, in the order of its objects and their items. */
void waypoint_log_add(WaypointLog *log, Waypoint waypoint);

Waypoints waypoints_put(const WaypointLog *log, Store *store);
Waypoints waypoints_attach(const Store *store);

/* The last waypoint of a list that is not past an item, or not past a reference. `start` stands for the
 * list's first item, and is the answer if there is no later one. */
Waypoint waypoint_before_item(Waypoints waypoints, Waypoint start, uint64_t index);
Waypoint waypoint_before_ref(Waypoints waypoints, Waypoint start, uint32_t ordinal);

#endif
