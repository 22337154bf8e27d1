/* The history of views, and the commands that add to it. */
#include "tui/explorer.h"

#include "commands/destination.h"

enum { MOST_PLACES = 32 };

void place_free(void *item)
{
    Place *place = item;
    for (PaneId pane = 0; pane < PANES; pane++)
        pane_clear(&place->panes[pane]);
    g_free(place);
}

void explorer_take_session(Explorer *explorer)
{
    Session *session = explorer->session;
    g_clear_pointer(&explorer->state, state_unref);
    explorer->state = session->state ? state_ref(session->state) : NULL;
    g_array_append_vals(g_array_set_size(explorer->bindings, 0), session->bindings->data,
                        session->bindings->len);
    const char *no_colour = g_getenv("NO_COLOR");
    if (!session->settings.theme)
        theme_load(&session->theme, (no_colour && *no_colour) || !has_colors() ? "mono" : "dark", NULL);
    if (memcmp(&explorer->theme, &session->theme, sizeof(Theme)) != 0)
        paint_set_theme(memcpy(&explorer->theme, &session->theme, sizeof(Theme)));
    terminal_set_mouse(session->settings.mouse);
}

/* Places in another dump cannot be returned to. */
static void forget_other_dumps(Explorer *explorer)
{
    for (unsigned i = explorer->places->len; i-- > 0;) {
        const View *view = place_view(explorer->places->pdata[i]);
        bool foreign = view->state && explorer->state && view->state->heap != explorer->state->heap;
        if (i != explorer->current && foreign) {
            g_ptr_array_remove_index(explorer->places, i);
            explorer->current -= i < explorer->current;
        }
    }
}

static void add_place(Explorer *explorer, Pane pane, const char *command)
{
    Place *place = g_new(Place, 1), *old = explorer_place(explorer);
    *place = (Place){.panes = {pane}, .subject = NO_OBJECT, .under_cursor = NO_OBJECT, .command = command};
    /* Asking again for the view that is on show adds nothing to the history. */
    const View *was = old ? place_view(old) : NULL, *view = pane.listing->view;
    bool same = was && was->maker == view->maker && g_str_equal(was->title, view->title) &&
                was->request.filter == view->request.filter;
    g_ptr_array_set_size(explorer->places, old ? (int)explorer->current + !same : 0);
    if (explorer->places->len == MOST_PLACES)
        g_ptr_array_remove_index(explorer->places, 0);
    g_ptr_array_add(explorer->places, place);
    explorer->current = explorer->places->len - 1;
}

static const char *filter_for_leaks(const View *view, const Row *row)
{
    if (!row->cluster)
        return NULL;
    g_autoptr(GString) filter = g_string_new("leaked");
    if (view->request.group && g_str_equal(view->request.group, "cause") && row->reach == LIKE_TARGETS) {
        g_string_append_printf(filter, " and signature == \"%s\"", row->text[CELL_SIGNATURE]->str);
    } else {
        g_autoptr(GString) title = g_string_new(NULL);
        names_append_title(&view->state->names, row->cluster->class, title);
        g_string_replace(title, "\\", "\\\\", 0);
        g_string_replace(title, "\"", "\\\"", 0);
        g_string_append_printf(filter, " and class == \"%s\"", title->str);
    }
    return g_intern_string(filter->str);
}

static void tell_session(const Explorer *explorer)
{
    Session *session = explorer->session;
    const Place *place = explorer_place(explorer);
    session->shown = place ? place->panes[PANE_VIEW].listing : NULL;
    session->focus = NO_FOCUS;
    g_auto(Row) row = row_new(UINT32_C(1) << CELL_SIGNATURE);
    const View *view =
        place && explorer_pane(explorer)->listing ? explorer_pane(explorer)->listing->view : NULL;
    if (!view || !view->state || !session->state || view->state->heap != session->state->heap ||
        !pane_load(explorer_pane(explorer), &row))
        return;
    Object object = pane_object(explorer_pane(explorer));
    session->focus = (Focus){object != NO_OBJECT ? object : row.step.target, row.step, row.reach,
                             filter_for_leaks(view, &row)};
}

typedef struct {
    Session *session;
    CommandCall *call; /* NULL to bring the view up to date */
    const Pane *old;
    Pane pane;
    bool replaces;
    GError *error;
} CallJob;

/* NULL if the view is up to date. */
static Listing *refresh_view(Session *session, const View *view, GError **error)
{
    if (!session_state(session, error) || !view_is_stale(session, view))
        return NULL;
    return show_again(session, view, &view->request, error);
}

/* The listing to put on the screen, if any. With --output it goes to that file instead. */
static Listing *run_for_screen(Session *session, CommandCall *call, GError **error)
{
    if (!call_run(session, call, error) || !call->listing)
        return NULL;
    if (!call->settings.output)
        return call->aside ? NULL : g_steal_pointer(&call->listing);
    if (destination_print_one(session, &call->settings, call->listing, error) && !call->message)
        call->message = g_strconcat("Wrote ", call->settings.output, NULL);
    return NULL;
}

static void run_call(void *context)
{
    CallJob *job = context;
    Listing *listing = job->call ? run_for_screen(job->session, job->call, &job->error)
                                 : refresh_view(job->session, job->old->listing->view, &job->error);
    if (!listing)
        return;
    job->pane = pane_new(listing);
    job->replaces = job->old && (!job->call || job->call->replaces);
    if (job->replaces && listing->view->request.sort == job->old->listing->view->request.sort)
        pane_keep_cursor(&job->pane, job->old, job->session->task);
}

static bool run_call_job(Explorer *explorer, CommandCall *call, JobManner manner, GError **error)
{
    Place *place = explorer_place(explorer);
    CallJob job = {explorer->session, call, place ? &place->panes[PANE_VIEW] : NULL};
    tell_session(explorer);
    job_run(explorer, run_call, &job, manner);
    explorer->session->shown = NULL;
    explorer_take_session(explorer);
    if (job.replaces && place) {
        pane_replace(&place->panes[PANE_VIEW], job.pane);
    } else if (job.pane.listing) {
        add_place(explorer, job.pane, call ? call->command->name : NULL);
    }
    forget_other_dumps(explorer);
    if (job.error)
        g_propagate_error(error, job.error);
    return !job.error;
}

/* As when Esc finds no filter to clear, or Enter confirms the one that narrowed the view as it was typed. */
static bool is_filter_in_force(const Explorer *explorer, const CommandCall *call)
{
    const Session *session = explorer->session;
    const View *view = explorer_place(explorer) ? place_view(explorer_place(explorer)) : NULL;
    return view && g_str_equal(call->command->name, "filter") && call->options->len == 0 &&
           g_strcmp0(call->words[0] ? call->text : NULL, session->filter) == 0 &&
           !view_is_stale(session, view) && (!session->filter || view->narrowable);
}

bool places_call(Explorer *explorer, CommandCall *call, JobManner manner, GError **error)
{
    if (is_filter_in_force(explorer, call))
        return true;
    if (!run_call_job(explorer, call, manner, error))
        return false;
    const GPtrArray *notes = call->listing && call->aside ? call->listing->view->notes : NULL;
    if (call->message || (notes && notes->len))
        status_say(explorer, "%s", call->message ? call->message : (const char *)notes->pdata[0]);
    return true;
}

static void run_cuts(void *context)
{
    CallJob *job = context;
    session_state(job->session, &job->error);
}

/* The dominators of a large heap take a while to follow a cut, and meanwhile the old view can be read. */
static bool follow_cuts(Explorer *explorer, GError **error)
{
    CallJob job = {.session = explorer->session};
    if (job.session->cuts != job.session->state->cuts)
        job_run(explorer, run_cuts, &job, JOB_ALONGSIDE);
    if (job.error)
        g_propagate_error(error, job.error);
    return !job.error;
}

void places_go(Explorer *explorer, size_t place)
{
    explorer->current = place;
    const Session *session = explorer->session;
    const View *view = place_view(explorer_place(explorer));
    g_autoptr(GError) error = NULL;
    bool stale = session->state && view->maker &&
                 (view_is_stale(session, view) || session->cuts != session->state->cuts);
    if (stale && !(follow_cuts(explorer, &error) && run_call_job(explorer, NULL, JOB_WAITED_FOR, &error)))
        status_complain(explorer, error);
}

void places_close(Explorer *explorer)
{
    g_ptr_array_set_size(explorer->places, (int)explorer->current);
    places_go(explorer, explorer->current - 1);
}

bool places_revisit(Explorer *explorer, const char *command)
{
    for (unsigned i = explorer->places->len; i-- > 0;) {
        Place *place = explorer->places->pdata[i];
        const Request *request = &place_view(place)->request;
        if (g_strcmp0(place->command, command) != 0 || request->filter || request->object != NO_OBJECT)
            continue;
        if (i == explorer->current)
            return false;
        g_ptr_array_steal_index(explorer->places, i);
        explorer->current -= i < explorer->current;
        g_ptr_array_set_size(explorer->places, (int)explorer->current + 1);
        g_ptr_array_add(explorer->places, place);
        place->focus = PANE_VIEW;
        places_go(explorer, explorer->current + 1);
        return true;
    }
    return false;
}
