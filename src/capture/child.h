/* Runs another program, without a shell and away from the terminal. It never outlives its caller. */
#ifndef HEAPTUI_CAPTURE_CHILD_H
#define HEAPTUI_CAPTURE_CHILD_H

#include "base/task.h"

typedef struct {
    unsigned seconds; /* how long it may go without ending or progressing */

    /* Called many times a second while it runs; returns whether it has progressed. May be NULL. */
    bool (*progressed)(void *context);
    void *context;
} Patience;

/* All that the program wrote, on either stream, without carriage returns. Its exit status is ignored. NULL if
 * it could not start, or was killed because patience ran out or the task was cancelled. */
char *child_run(const char *const *arguments, Patience patience, const Task *task, GError **error);

static inline gint64 seconds_from_now(unsigned seconds)
{
    return g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
}

static inline bool has_passed(gint64 moment)
{
    return g_get_monotonic_time() >= moment;
}

#endif
