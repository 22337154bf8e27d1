#include "capture/state.h"

enum { ANSWER_SECONDS = 30, DUMP_SECONDS = 180, NAP_MS = 20 };

unsigned capture_answer_limit(const Capture *capture)
{
    return capture->request->timeout_seconds ? capture->request->timeout_seconds : ANSWER_SECONDS;
}

unsigned capture_dump_limit(const Capture *capture)
{
    return capture->request->timeout_seconds ? capture->request->timeout_seconds : DUMP_SECONDS;
}

void capture_report(const Capture *capture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (capture->request->report)
        capture->request->report(capture->request->context, line);
}

bool capture_sleep(const Capture *capture, unsigned milliseconds, GError **error)
{
    for (unsigned slept = 0; slept < milliseconds && !task_cancelled(capture->task); slept += NAP_MS)
        g_usleep(NAP_MS * 1000);
    return task_check(capture->task, error);
}

void error_add(GError **error, const char *format, ...)
{
    if (!error || !*error || error_is_cancellation(*error))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *more = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, "; ", more, NULL);
}
