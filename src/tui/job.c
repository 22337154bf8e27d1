#include "tui/explorer.h"

#include "base/fatal.h"

#include <unistd.h>

/* The screen is drawn once if a job takes longer than a frame, and shows progress after an interval. */
enum { FRAME_MS = 8 };

typedef struct {
    void (*function)(void *);
    void *context;
    int done;
} Job;

static void *run_thread(void *context)
{
    const Job *job = context;
    fatal_prepare_thread();
    job->function(job->context);
    while (write(job->done, "", 1) < 0 && errno == EINTR)
        continue;
    return NULL;
}

void job_report(void *explorer, const char *line)
{
    progress_remark(&((Explorer *)explorer)->progress, line);
}

int job_ask(void *context, const char *question, const char *const *choices)
{
    Explorer *explorer = context;
    progress_remark(&explorer->progress, question);
    explorer->choices = choices;
    int answer = GPOINTER_TO_INT(g_async_queue_pop(explorer->answers)) - 2;
    progress_remark(&explorer->progress, NULL);
    return answer;
}

static void answer_question(Explorer *explorer)
{
    const char *const *choices = explorer->choices;
    int answer = task_cancelled(explorer->session->task) ? -1 : -2;
    for (; choices && answer == -2 && explorer->keys->len; g_array_remove_index(explorer->keys, 0)) {
        int digit = g_array_index(explorer->keys, Key, 0).code - '1';
        if (digit >= 0 && digit < (int)MIN(g_strv_length((char **)choices), 9))
            answer = digit;
    }
    if (choices && answer != -2) {
        explorer->choices = NULL;
        g_async_queue_push(explorer->answers, GINT_TO_POINTER(answer + 2));
    }
}

static bool user_cancels(Explorer *explorer)
{
    for (size_t i = 0; i < explorer->keys->len; i++) {
        int code = g_array_index(explorer->keys, Key, i).code;
        bool quits = i == 0 && (code == 'Q' || (code == 'q' && !explorer_place(explorer)));
        if (code == KEY_ESCAPE || code == CONTROL('c') || quits) {
            explorer->quitting |= quits;
            g_array_set_size(explorer->keys, 0);
            return true;
        }
    }
    return false;
}

bool job_run(Explorer *explorer, void (*function)(void *), void *context, JobManner manner)
{
    Task *task = explorer->session->task;
    task->cancelled = false;
    task_begin(task, NULL, 0);
    Job job = {function, context, explorer->job_pipe[1]};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, &job) != 0)
        fatal("out of memory");
    gint64 start = g_get_monotonic_time(), next_draw = start + FRAME_MS * G_TIME_SPAN_MILLISECOND;
    for (;;) {
        Wakening wakening = terminal_wait(explorer->keys, explorer->job_pipe[0],
                                          (int)MAX((next_draw - g_get_monotonic_time() + 999) / 1000, 0));
        if (wakening.readable)
            break;
        gint64 now = g_get_monotonic_time();
        explorer->shows_progress = now - start >= PROGRESS_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
        if (manner == JOB_YIELDING ? explorer->keys->len > 0
                                   : explorer->shows_progress && user_cancels(explorer))
            task->cancelled = true;
        answer_question(explorer);
        bool moved = manner == JOB_ALONGSIDE && keys_move_cursor(explorer);
        if (now >= next_draw || wakening.resized || moved) {
            explorer->working = manner != JOB_YIELDING || explorer->shows_progress;
            screen_draw(explorer);
            next_draw =
                (explorer->shows_progress ? now : start) + PROGRESS_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
        }
    }
    char signal;
    while (read(explorer->job_pipe[0], &signal, 1) < 0 && errno == EINTR)
        continue;
    pthread_join(thread, NULL);
    explorer->working = explorer->shows_progress = false;
    progress_remark(&explorer->progress, NULL);
    return !task_cancelled(task);
}
