/* The actions /, n and N. */
#include "tui/actions.h"

typedef struct {
    Pane moved;
    Pattern *pattern;
    int step;
    Task *task;
    bool found;
} SearchJob;

static void run_search(void *context)
{
    SearchJob *job = context;
    task_begin(job->task, "Searching", 0);
    job->found = pane_search(&job->moved, job->pattern, job->step, job->task);
}

bool action_search(Explorer *explorer, const CommandCall *call, GError **error)
{
    Action action = call->command->action;
    g_autofree char *typed = action != ACTION_SEARCH ? g_strdup("")
                             : *call->text           ? g_strdup(call->text)
                                                     : prompt_read(explorer->prompt, "/", "", SIZE_MAX);
    if (!typed)
        return true;
    g_autoptr(GError) mistake = NULL;
    g_autoptr(Pattern) pattern =
        *typed || explorer->search ? pattern_new(*typed ? typed : explorer->search, true, &mistake) : NULL;
    if (!pattern)
        return failure(error, "%s", mistake ? mistake->message : "there is no search to repeat");
    if (*typed) {
        g_free(explorer->search);
        explorer->search = g_steal_pointer(&typed);
    }
    Pane *pane = explorer_pane(explorer);
    SearchJob job = {*pane, pattern, action == ACTION_SEARCH_PREVIOUS ? -1 : 1, explorer->session->task,
                     false};
    job_run(explorer, run_search, &job, JOB_WAITED_FOR);
    if (job.found)
        pane_show_match(pane, &job.moved);
    return job.found || (task_check(job.task, error) && pattern_check(pattern, error) &&
                         failure(error, "no row matches %s", explorer->search));
}
