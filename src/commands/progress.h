/* What a task is doing, as one line. */
#ifndef HEAPTUI_COMMANDS_PROGRESS_H
#define HEAPTUI_COMMANDS_PROGRESS_H

#include "base/task.h"

/* Work that is over sooner shows nothing; after that, the line changes this often. */
enum { PROGRESS_INTERVAL_MS = 100 };

typedef struct {
    const Task *task;
    GMutex lock;
    char *remark; /* from progress_remark */

    /* On standard error. */
    GThread *thread;
    GCond stopped;
    bool stopping;
} Progress;

/* Has the form of CaptureRequest.report. Any thread may call it; NULL clears the remark. */
void progress_remark(void *context, const char *remark);

/* The stage, a bar if its length is known, and the remark; safe for a terminal. */
void progress_append(Progress *progress, bool ascii, GString *out);

/* Keeps the line up to date on standard error, if that is a terminal, until stopped. */
void progress_start(Progress *progress);
void progress_stop(Progress *progress);

#endif
