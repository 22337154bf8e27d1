/* What the steps of one capture share. */
#ifndef HEAPTUI_CAPTURE_STATE_H
#define HEAPTUI_CAPTURE_STATE_H

#include "capture/capture.h"

typedef enum { PLATFORM_HARMONY, PLATFORM_ANDROID, PLATFORM_COUNT } Platform;

typedef struct {
    const CaptureRequest *request;
    Task *task;
    Platform platform;
    char *device;       /* its key or serial number, once it is chosen */
    unsigned pid;       /* of the app, once it is found */
    char *title;        /* what files are named after: the app and the time */
    GPtrArray *saved;   /* the paths of the dumps so far */
    bool replaces_last; /* the next dump takes the place of the last of those */
} Capture;

static inline void capture_clear(Capture *capture)
{
    g_free(capture->device);
    g_free(capture->title);
    g_clear_pointer(&capture->saved, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)

/* The time limits, in seconds: for a command to answer or a transfer to move, and for a dump to be written.
 */
unsigned capture_answer_limit(const Capture *capture);
unsigned capture_dump_limit(const Capture *capture);

void capture_report(const Capture *capture, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* False if the task is cancelled meanwhile. */
bool capture_sleep(const Capture *capture, unsigned milliseconds, GError **error);

/* Adds "; " and more words to an error, unless it is a cancellation. */
void error_add(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
