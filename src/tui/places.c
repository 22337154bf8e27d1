/* The history of views, and the jobs that fill their panes. */
#include "tui/explorer.h"

#include "views/views.h"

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
        terminal_set_theme(memcpy(&explorer->theme, &session->theme, sizeof(Theme)));
    terminal_set_mouse(session->settings.mouse);
}

/* Places in another dump cannot be returned to. */
static void forget_other_dumps(Explorer *explorer)
{
    for (unsigned i = explorer->places->len; i-- > 0;) {
        const View *view = ((const Place *)explorer->places->pdata[i])->panes[PANE_VIEW].listing->view;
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
    const View *was = old ? old->panes[PANE_VIEW].listing->view : NULL, *view = pane.listing->view;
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
    session->focus = (Focus){.object = NO_OBJECT, .step.target = NO_OBJECT};
    g_auto(Row) row = row_new(UINT32_C(1) << CELL_SIGNATURE);
    const View *view =
        place && explorer_pane(explorer)->listing ? explorer_pane(explorer)->listing->view : NULL;
    if (!view || !view->state || !session->state || view->state->heap != session->state->heap ||
        !pane_load(explorer_pane(explorer), &row))
        return;
    Object object = row.object != NO_OBJECT ? row.object
                    : view->document        ? view->request.object
                                            : row.step.target;
    session->focus = (Focus){object, row.step, row.reach, filter_for_leaks(view, &row)};
}

typedef struct {
    Session *session;
    CommandCall *call; /* NULL to bring the view up to date */
    const Pane *old;
    Pane pane;
    bool replaces;
    GError *error;
} CallJob;

static void run_call(void *context)
{
    CallJob *job = context;
    Listing *listing = NULL;
    if (!job->call) {
        const View *view = job->old->listing->view;
        if (session_state(job->session, &job->error) && view_is_stale(job->session, view))
            listing = show_again(job->session, view, &view->request, &job->error);
    } else if (call_run(job->session, job->call, &job->error) && job->call->listing &&
               job->call->settings.output) {
        g_autoptr(GPtrArray) listings = g_ptr_array_new();
        g_ptr_array_add(listings, job->call->listing);
        if (print_to_destination(job->session, &job->call->settings, listings, &job->error) &&
            !job->call->message)
            job->call->message = g_strconcat("Wrote ", job->call->settings.output, NULL);
    } else if (!job->error && !job->call->aside) {
        listing = g_steal_pointer(&job->call->listing);
    }
    if (!listing)
        return;
    job->pane = pane_new(listing);
    job->replaces = job->old && (!job->call || job->call->replaces);
    if (job->replaces && listing->view->request.sort == job->old->listing->view->request.sort)
        pane_follow_cursor(&job->pane, job->old, job->session->task);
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
        pane_clear(&place->panes[PANE_VIEW]);
        place->panes[PANE_VIEW] = job.pane;
    } else if (job.pane.listing) {
        add_place(explorer, job.pane, call ? call->command->name : NULL);
    }
    forget_other_dumps(explorer);
    if (job.error)
        g_propagate_error(error, job.error);
    return !job.error;
}

bool explorer_call(Explorer *explorer, CommandCall *call, JobManner manner, GError **error)
{
    if (!run_call_job(explorer, call, manner, error))
        return false;
    const GPtrArray *notes = call->listing && call->aside ? call->listing->view->notes : NULL;
    if (call->message || (notes && notes->len))
        screen_say(explorer, false, "%s", call->message ? call->message : (const char *)notes->pdata[0]);
    return true;
}

void explorer_go(Explorer *explorer, size_t place)
{
    explorer->current = place;
    const Session *session = explorer->session;
    const View *view = explorer_place(explorer)->panes[PANE_VIEW].listing->view;
    g_autoptr(GError) error = NULL;
    bool stale = session->state && view->maker &&
                 (view_is_stale(session, view) || session->cuts != session->state->cuts);
    if (stale && !run_call_job(explorer, NULL, JOB_WAITED_FOR, &error))
        screen_say(explorer, true, "%s", error->message);
}

typedef struct {
    const State *state;
    Request request;
    ViewMaker *maker;
    Task *task;
    Listing *listing;
} FollowJob;

static void run_follow(void *context)
{
    FollowJob *job = context;
    View *view = job->maker(job->state, &job->request, job->task, NULL);
    job->listing = view ? listing_open(view, job->task, NULL) : NULL;
}

/* Does nothing if the pane shows that already. */
static void fill_pane(Explorer *explorer, PaneId id, Object object, size_t path, JobManner manner)
{
    Place *place = explorer_place(explorer);
    Pane *pane = &place->panes[id];
    const State *state = place->panes[PANE_VIEW].listing->view->state;
    const View *old = pane->listing ? pane->listing->view : NULL;
    bool raw = explorer->session->settings.raw;
    if (old && old->state == state && old->request.object == object && old->request.raw == raw &&
        (path == SIZE_MAX || old->request.path == path))
        return;
    FollowJob job = {state,
                     {.object = object, .path = path == SIZE_MAX ? 0 : path, .raw = raw, .strings = true},
                     id == PANE_RETAINERS ? retainers_view : object_view,
                     explorer->session->task,
                     NULL};
    if (object != NO_OBJECT && !job_run(explorer, run_follow, &job, manner) && !job.listing &&
        manner == JOB_YIELDING)
        return;
    pane_clear(pane);
    if (job.listing)
        *pane = pane_new(job.listing);
}

static Object object_under_cursor(const Pane *pane)
{
    g_auto(Row) row = row_new(0);
    return pane_load(pane, &row) ? row.object : NO_OBJECT;
}

void explorer_follow(Explorer *explorer, JobManner manner)
{
    Place *place = explorer_place(explorer);
    if (!place_has_objects(place)) {
        place->focus = PANE_VIEW;
        return;
    }
    /* While the user is in the lower panes, a cut that changes the view's example leaves their object in
     * place. */
    const State *state = place->panes[PANE_VIEW].listing->view->state;
    const Listing *shown = place->panes[PANE_RETAINERS].listing;
    Object object = object_under_cursor(&place->panes[PANE_VIEW]);
    bool stays = shown && shown->view->state->heap == state->heap && place->subject != NO_OBJECT &&
                 graph_reachable(state->graph, place->subject) &&
                 (place->focus != PANE_VIEW || object == place->under_cursor);
    place->subject = stays ? place->subject : object;
    place->under_cursor = object;
    fill_pane(explorer, PANE_RETAINERS, place->subject, SIZE_MAX, manner);
    object = object_under_cursor(&place->panes[PANE_RETAINERS]);
    const Listing *properties = place->panes[PANE_PROPERTIES].listing;
    if (object == NO_OBJECT && place->subject != NO_OBJECT && properties && properties->view->state == state)
        return;
    if (manner == JOB_WAITED_FOR || explorer->keys->len == 0)
        fill_pane(explorer, PANE_PROPERTIES, object, SIZE_MAX, manner);
    if (!place->panes[place->focus].listing)
        place->focus = PANE_VIEW;
}

void explorer_next_path(Explorer *explorer)
{
    Place *place = explorer_place(explorer);
    size_t shown = place->panes[PANE_RETAINERS].listing->view->request.path;
    fill_pane(explorer, PANE_RETAINERS, place->subject, shown + 1, JOB_WAITED_FOR);
    const Listing *listing = place->panes[PANE_RETAINERS].listing;
    if (listing && listing->view->request.path == 0)
        screen_say(explorer, false,
                   shown ? "That was the last path; this is the first again."
                         : "There is no other path that needs a cut of its own.");
}
