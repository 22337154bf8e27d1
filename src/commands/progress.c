#include "commands/progress.h"

#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 20 };

void progress_remark(void *context, const char *remark)
{
    Progress *progress = context;
    g_mutex_lock(&progress->lock);
    g_free(progress->remark);
    progress->remark = g_strdup(remark);
    g_mutex_unlock(&progress->lock);
}

void progress_append(Progress *progress, bool ascii, GString *out)
{
    const char *stage = progress->task->stage;
    uint64_t total = progress->task->total, done = progress->task->done;
    g_string_append(out, stage ? stage : "Working");
    if (total) {
        unsigned percent = (unsigned)(100.0 * (double)MIN(done, total) / (double)total);
        g_string_append(out, " [");
        for (unsigned cell = 0; cell < BAR_CELLS; cell++)
            text_append_safe(out, cell * 100 < percent * BAR_CELLS ? "█" : " ", ascii);
        g_string_append_printf(out, "] %3u%%", percent);
    } else {
        text_append_safe(out, "…", ascii);
    }
    g_mutex_lock(&progress->lock);
    if (progress->remark)
        text_append_safe(g_string_append(out, "  "), progress->remark, ascii);
    g_mutex_unlock(&progress->lock);
}

static bool wait_a_while(Progress *progress)
{
    gint64 until = g_get_monotonic_time() + PROGRESS_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
    g_mutex_lock(&progress->lock);
    while (!progress->stopping && g_cond_wait_until(&progress->stopped, &progress->lock, until))
        continue;
    bool going = !progress->stopping;
    g_mutex_unlock(&progress->lock);
    return going;
}

static void *keep_showing(void *context)
{
    g_autoptr(GString) line = g_string_new(NULL);
    while (wait_a_while(context)) {
        struct winsize size = {0};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        progress_append(context, true, g_string_truncate(line, 0));
        fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line->str);
    }
    fputs(line->len ? "\r\033[K" : "", stderr);
    return NULL;
}

void progress_start(Progress *progress)
{
    if (isatty(STDERR_FILENO))
        progress->thread = g_thread_try_new("progress", keep_showing, progress, NULL);
}

void progress_stop(Progress *progress)
{
    g_mutex_lock(&progress->lock);
    progress->stopping = true;
    g_cond_signal(&progress->stopped);
    g_mutex_unlock(&progress->lock);
    g_clear_pointer(&progress->thread, g_thread_join);
    progress_remark(progress, NULL);
}
