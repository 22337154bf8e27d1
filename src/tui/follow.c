/* The two lower panes, which follow the cursor. */
#include "tui/explorer.h"

#include "views/views.h"

/* Whichever of an object's paths is on show, or else its first. */
#define ANY_PATH SIZE_MAX

bool place_has_objects(const Place *place)
{
    const View *view = place_view(place);
    return view->maker && view->maker != summary_view && !view->document &&
           heap_has(view->state->heap, HAS_OBJECTS);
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
    const State *state = place_view(place)->state;
    const View *old = pane->listing ? pane->listing->view : NULL;
    bool raw = explorer->session->settings.raw;
    if (old && old->state == state && old->request.object == object && old->request.raw == raw &&
        (path == ANY_PATH || old->request.path == path))
        return;
    FollowJob job = {state,
                     {.object = object, .path = path == ANY_PATH ? 0 : path, .raw = raw, .strings = true},
                     id == PANE_RETAINERS ? retainers_view : object_view,
                     explorer->session->task,
                     NULL};
    if (object != NO_OBJECT && !job_run(explorer, run_follow, &job, manner) && !job.listing &&
        (manner == JOB_YIELDING || path != ANY_PATH))
        return;
    Pane fresh = job.listing ? pane_new(job.listing) : (Pane){0};
    fresh.follows = true;
    fresh.page = pane->page;
    /* Columns that stay put from one object to the next are easier to read, and cheaper to send. */
    memcpy(fresh.widths, pane->widths, sizeof fresh.widths);
    pane_clear(pane);
    *pane = fresh;
}

void follow_cursor(Explorer *explorer, JobManner manner)
{
    Place *place = explorer_place(explorer);
    if (!place_has_objects(place) || (manner == JOB_YIELDING && explorer->keys->len))
        return;
    /* While the user is in the lower panes, a cut that changes the view's example leaves their object in
     * place. */
    const State *state = place_view(place)->state;
    const Listing *shown = place->panes[PANE_RETAINERS].listing;
    Object object = pane_object(&place->panes[PANE_VIEW]);
    bool stays = shown && shown->view->state->heap == state->heap && place->subject != NO_OBJECT &&
                 graph_reachable(state->graph, place->subject) &&
                 (place->focus != PANE_VIEW || object == place->under_cursor);
    place->subject = stays ? place->subject : object;
    place->under_cursor = object;
    fill_pane(explorer, PANE_RETAINERS, place->subject, ANY_PATH, manner);
    object = pane_object(&place->panes[PANE_RETAINERS]);
    const Listing *properties = place->panes[PANE_PROPERTIES].listing;
    if (object == NO_OBJECT && place->subject != NO_OBJECT && properties && properties->view->state == state)
        return;
    if (manner == JOB_WAITED_FOR || explorer->keys->len == 0)
        fill_pane(explorer, PANE_PROPERTIES, object, ANY_PATH, manner);
    if (!place->panes[place->focus].listing)
        place->focus = PANE_VIEW;
}

void follow_next_path(Explorer *explorer)
{
    Place *place = explorer_place(explorer);
    size_t shown = place->panes[PANE_RETAINERS].listing->view->request.path;
    fill_pane(explorer, PANE_RETAINERS, place->subject, shown + 1, JOB_WAITED_FOR);
    const Listing *listing = place->panes[PANE_RETAINERS].listing;
    if (listing && listing->view->request.path == 0)
        status_say(explorer, "%s",
                   shown ? "That was the last path; this is the first again."
                         : "There is no other path that needs a cut of its own.");
}
