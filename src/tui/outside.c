/* The actions that hand something to another program: the clipboard and the editor. */
#include "tui/actions.h"

#include "output/print.h"
#include "views/views.h"

typedef struct {
    const State *state;
    Object object;
    bool strings;
    Task *task;
    char *text;
} ChainJob;

static void print_chain(void *context)
{
    ChainJob *job = context;
    Request request = {.object = job->object, .strings = job->strings, .printing = true};
    View *view = paths_view(job->state, &request, job->task, NULL);
    g_autoptr(Listing) listing = view ? listing_open(view, job->task, NULL) : NULL;
    size_t size;
    FILE *memory = listing ? open_memstream(&job->text, &size) : NULL;
    if (memory) {
        print_listing(&(Printer){.file = memory,
                                 .format = FORMAT_TEXT,
                                 .limit = SIZE_MAX,
                                 .inner_limit = SIZE_MAX,
                                 .task = job->task},
                      listing);
        fclose(memory);
    }
}

/* NULL if the cursor is on no object, or if cancelled. */
static char *chain_text(Explorer *explorer)
{
    const Place *place = explorer_place(explorer);
    const Pane *pane = &place->panes[PANE_VIEW];
    ChainJob job = {pane->listing->view->state,
                    pane->kind == PANE_DOCUMENT ? pane_object(pane) : place->subject,
                    explorer->session->settings.show_strings, explorer->session->task, NULL};
    char *text = job.object != NO_OBJECT && job_run(explorer, print_chain, &job, JOB_WAITED_FOR)
                     ? g_strdup(job.text)
                     : NULL;
    free(job.text);
    return text;
}

/* A document has no row under a cursor, so all of it is copied, ready for a bug report. */
bool action_copy(Explorer *explorer, const CommandCall *call, GError **error)
{
    const Pane *pane = explorer_pane(explorer);
    int choice = action_choice(call, (const char *[]){"row", "chain", NULL}, error);
    if (choice < 0)
        return false;
    bool whole = choice == 0 && pane->kind == PANE_DOCUMENT;
    g_autofree char *text = whole         ? g_strdup(pane->listing->view->document)
                            : choice == 0 ? pane_row_text(pane)
                                          : chain_text(explorer);
    if (!text || !*text)
        return task_check(explorer->session->task, error) && failure(error, "there is nothing to copy");
    terminal_copy(text);
    status_say(explorer, "Copied the %s, if your terminal takes OSC 52.", whole ? "text" : call->words[0]);
    return true;
}

bool action_edit(Explorer *explorer, const CommandCall *call G_GNUC_UNUSED, GError **error)
{
    const Pane *pane = explorer_pane(explorer);
    const View *view = pane->listing->view;
    Object object = pane_object(pane);
    if (object == NO_OBJECT)
        return failure(error, "the cursor is on no object");
    uint32_t line;
    g_autofree char *path =
        source_find(view->state, explorer->session->settings.source_root, object, &line, error);
    const char *editor = g_getenv("VISUAL") && *g_getenv("VISUAL") ? g_getenv("VISUAL") : g_getenv("EDITOR");
    g_auto(GStrv) words = NULL;
    if (!path || !g_shell_parse_argv(editor && *editor ? editor : "vi", NULL, &words, error))
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *position = g_strdup_printf("+%u", line);
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_addv(builder, (const char *[]){position, path, NULL});
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return terminal_run(arguments, error);
}
