#include "capture/session.h"

enum { ANSWER_SECONDS = 30, DUMP_SECONDS = 180, NAP_MS = 20 };

unsigned session_answer_limit(const Session *session)
{
    return session->request->timeout_seconds ? session->request->timeout_seconds : ANSWER_SECONDS;
}

unsigned session_dump_limit(const Session *session)
{
    return session->request->timeout_seconds ? session->request->timeout_seconds : DUMP_SECONDS;
}

void session_report(const Session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (session->request->report)
        session->request->report(session->request->context, line);
}

bool session_sleep(const Session *session, unsigned milliseconds, GError **error)
{
    for (unsigned slept = 0; slept < milliseconds && !task_cancelled(session->task); slept += NAP_MS)
        g_usleep(NAP_MS * 1000);
    return task_check(session->task, error);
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
