/* What the steps of one capture share. */
#ifndef HEAPTUI_CAPTURE_SESSION_H
#define HEAPTUI_CAPTURE_SESSION_H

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
} Session;

static inline void session_clear(Session *session)
{
    g_free(session->device);
    g_free(session->title);
    g_clear_pointer(&session->saved, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* The time limits, in seconds: for a command to answer or a transfer to move, and for a dump to be written.
 */
unsigned session_answer_limit(const Session *session);
unsigned session_dump_limit(const Session *session);

void session_report(const Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* False if the task is cancelled meanwhile. */
bool session_sleep(const Session *session, unsigned milliseconds, GError **error);

/* Adds "; " and more words to an error, unless it is a cancellation. */
void error_add(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
