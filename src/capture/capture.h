/* Takes dumps from a device, through hdc or adb. */
#ifndef HEAPTUI_CAPTURE_CAPTURE_H
#define HEAPTUI_CAPTURE_CAPTURE_H

#include "base/task.h"

/* Each field is the option of its name. Zero and NULL are the defaults. */
typedef struct {
    const char *app;
    const char *device;
    const char *platform; /* "harmony" or "android"; by default whichever has a device */
    const char *hdc_server;
    const char *output; /* a file, or an existing folder; by default the working directory */
    unsigned thread, for_seconds, timeout_seconds;
    bool whole_process, with_leak_list, leak_watcher, oom;
    bool perfetto, sample;
    unsigned every_seconds; /* with perfetto or sample: continuous dumps */

    /* Asked which of several devices to use; returns its position, or -1 to cancel. If NULL, that is an
     * error. */
    int (*choose)(void *context, const char *question, const char *const *choices);

    /* Told what is going on, such as the heap's size now, in a line that replaces the last. May be NULL. */
    void (*report)(void *context, const char *line);
    void *context;
} CaptureRequest;

/* The paths of the dumps saved, oldest first; a leak list is saved beside its dump, under the same name. An
 * error says what to do next. */
GPtrArray *capture_run(const CaptureRequest *request, Task *task, GError **error);

#endif
