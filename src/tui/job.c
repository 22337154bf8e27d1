/* Work on another thread, while this one keeps drawing and reading keys. */
#include "tui/explorer.h"

#include "base/fatal.h"

#include <pthread.h>
#include <unistd.h>

/* The screen is drawn once if a job takes longer than a frame, and shows progress after an interval. */
enum { FRAME_MS = 8 };

/* An answer is -1 or a choice's index. It is queued with this added, since a queue holds no NULL. */
enum { ANSWER_BIAS = 2 };

typedef struct {
    void (*function)(void *);
    void *context;
    int done; /* a pipe, written to at the end */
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
    int answer = GPOINTER_TO_INT(g_async_queue_pop(explorer->answers)) - ANSWER_BIAS;
    progress_remark(&explorer->progress, NULL);
    return answer;
}

int job_choice_count(const char *const *choices)
{
    return choices ? (int)MIN(g_strv_length((char **)choices), 9) : 0;
}

/* Keys that are no answer are dropped. */
static void answer_question(Explorer *explorer)
{
    const char *const *choices = explorer->choices;
    bool cancelled = task_cancelled(explorer->session->task);
    int answer = -1;
    while (choices && !cancelled && answer < 0 && explorer->keys->len) {
        int index = explorer_next_key(explorer).code - '1';
        if (index >= 0 && index < job_choice_count(choices))
            answer = index;
    }
    if (choices && (cancelled || answer >= 0)) {
        explorer->choices = NULL;
        g_async_queue_push(explorer->answers, GINT_TO_POINTER(answer + ANSWER_BIAS));
    }
}

static bool user_cancels(Explorer *explorer)
{
    for (size_t i = 0; i < explorer->keys->len; i++) {
        int code = g_array_index(explorer->keys, Key, i).code;
        bool quits = i == 0 && keys_would_quit(explorer, code);
        if (code == KEY_ESCAPE || code == CONTROL('c') || quits) {
            explorer->quitting |= quits;
            g_array_set_size(explorer->keys, 0);
            return true;
        }
    }
    return false;
}

/* Reads keys and draws until the job is done. */
static void attend(Explorer *explorer, JobManner manner)
{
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
            explorer->session->task->cancelled = true;
        answer_question(explorer);
        bool moved = manner == JOB_ALONGSIDE && keys_move_cursor(explorer);
        if (now >= next_draw || wakening.resized || moved) {
            explorer->working = manner != JOB_YIELDING || explorer->shows_progress;
            screen_draw(explorer);
            next_draw =
                (explorer->shows_progress ? now : start) + PROGRESS_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
        }
    }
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
    attend(explorer, manner);
    char byte;
    while (read(explorer->job_pipe[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    pthread_join(thread, NULL);
    explorer->working = explorer->shows_progress = false;
    progress_remark(&explorer->progress, NULL);
    return !task_cancelled(task);
}
