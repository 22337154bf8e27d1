#include "tui/tui.h"

#include "tui/explorer.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    Session *session;
    const char *const *files;
    bool must_pick;
    GError *error;
} OpenJob;

static void run_open(void *context)
{
    OpenJob *job = context;
    session_open(job->session, job->files, &job->must_pick, &job->error);
}

static bool show_first_view(Explorer *explorer, const Invocation *invocation, GError **error)
{
    if (invocation->calls->len)
        return places_call(explorer, invocation->calls->pdata[0], JOB_WAITED_FOR, error);
    OpenJob job = {explorer->session, (const char *const *)invocation->files->pdata, false, NULL};
    explorer->opening = job.files[0];
    job_run(explorer, run_open, &job, JOB_WAITED_FOR);
    if (job.error) {
        g_propagate_error(error, job.error);
        return false;
    }
    return explorer->quitting ||
           explorer_run_line(explorer, home_command(explorer->session, job.must_pick), JOB_WAITED_FOR, error);
}

/* Handles all waiting keys, then draws once, and sends nothing while idle. */
static void run_loop(Explorer *explorer)
{
    while (!explorer->quitting) {
        if (explorer->keys->len) {
            keys_press(explorer, explorer_next_key(explorer));
            continue;
        }
        follow_cursor(explorer, JOB_YIELDING);
        screen_draw(explorer);
        if (explorer->keys->len == 0)
            terminal_wait(explorer->keys, -1, -1);
    }
}

static bool explore(Explorer *explorer, const Invocation *invocation, GError **error)
{
    Session *session = explorer->session;
    session->interactive = true;
    session->capture = (CaptureRequest){.choose = job_ask, .report = job_report, .context = explorer};
    explorer_take_session(explorer);
    if (!show_first_view(explorer, invocation, error)) {
        /* To quit before the first view is no failure. */
        if (explorer->quitting)
            g_clear_error(error);
        return explorer->quitting;
    }
    if (!explorer_place(explorer))
        return explorer->quitting || failure(error, "there is nothing to show");
    if (invocation->config_error)
        status_complain(explorer, invocation->config_error);
    run_loop(explorer);
    return true;
}

bool tui_run(Session *session, Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(place_free);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(Key));
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(Binding));
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) prompt_text = g_string_new(NULL);
    g_autoptr(GAsyncQueue) answers = g_async_queue_new();
    Explorer explorer = {.session = session,
                         .places = places,
                         .keys = keys,
                         .bindings = bindings,
                         .view_height = 60,
                         .retainers_width = 58,
                         .message = message,
                         .prompt_text = prompt_text,
                         .progress = {.task = session->task},
                         .answers = answers};
    if (pipe2(explorer.job_pipe, O_CLOEXEC) != 0)
        return failure_errno(error, "pipe");
    explorer.prompt = prompt_new(&explorer, error);
    bool started = explorer.prompt && terminal_start(error);
    bool explored = started && explore(&explorer, invocation, error);
    if (started)
        terminal_stop();
    g_clear_pointer(&explorer.prompt, prompt_free);
    g_clear_pointer(&explorer.state, state_unref);
    g_free(explorer.search);
    close(explorer.job_pipe[0]);
    close(explorer.job_pipe[1]);
    return explored;
}
