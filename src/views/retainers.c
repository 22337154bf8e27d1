/* Who holds an object, as a tree that starts out open along one path to a root. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

enum { GROUP_FROM = 6, MOST_OWNERS = 16 };

/* One reference, or all those from one class of owner. With no holder, the step of the route. */
typedef struct {
    Object holder, owner;
    uint32_t repeat; /* how many references from this holder come before it */
    uint32_t count;  /* of a group; else 0 */
    uint64_t rank;
} Retainer;

/* The object whose retainers some rows list. */
typedef struct Held {
    Object object;
    const struct Held *below;
    size_t route_left; /* if not 0, the first row is the step of the route before this one */
    bool gap;          /* and that row stands for steps that the route leaves out */
} Held;

static const GArray *route_of(const View *view)
{
    return view->data;
}

static Step step_of(const Rows *rows, const Retainer *retainer)
{
    const State *state = rows->view->state;
    Object target = ((const Held *)rows->context)->object;
    RefId ref = heap_find_ref(state->heap, retainer->holder, target, 0);
    for (uint32_t i = 0; i < retainer->repeat && ref != NO_REF; i++)
        ref = heap_find_ref(state->heap, retainer->holder, target, ref + 1);
    Step step = route_step_by(state->paths, retainer->holder, ref, rows->view->request.raw);
    if (step.hop.owner != retainer->owner)
        step.hop = (Hop){retainer->owner, retainer->holder,
                         route_ref(state->paths, retainer->owner, retainer->holder), ref};
    return step;
}

typedef void Visitor(void *context, Retainer retainer, Ref ref);

/* Storage is shown as its owner; or as each of them, where a few share it. */
static void visit_holder(const View *view, Retainer retainer, Ref ref, Visitor *visit, void *context)
{
    const Graph *graph = view->state->graph;
    retainer.owner = view->request.raw ? retainer.holder : route_owner(view->state->paths, retainer.holder);
    visit(context, retainer, ref);
    Span span =
        retainer.owner == retainer.holder ? (Span){0} : adjacency_span(&graph->retainers, retainer.holder);
    for (Object first_owner = retainer.owner; span.begin < span.end && span.end - span.begin <= MOST_OWNERS;
         span.begin++) {
        retainer.owner = adjacency_object(&graph->retainers, graph->retainers.items[span.begin]);
        Role role = heap_role(graph->heap, retainer.owner);
        if (retainer.owner != first_owner && role != ROLE_STORAGE && role != ROLE_ROOT_GROUP &&
            ref_keeps_alive(graph->retainers.items[span.begin]))
            visit(context, retainer, ref);
    }
}

static void for_each_retainer(const View *view, Object object, Visitor *visit, void *context,
                              const Task *task)
{
    const Graph *graph = view->state->graph;
    Span span = adjacency_span(&graph->retainers, object);
    Retainer retainer = {.holder = NO_OBJECT};
    for (RefId at = span.begin; at < span.end && !task_cancelled(task); at++) {
        Object holder = adjacency_object(&graph->retainers, graph->retainers.items[at]);
        retainer.repeat = holder == retainer.holder ? retainer.repeat + 1 : 0;
        retainer.holder = holder;
        if (retainer.repeat < MOST_OWNERS)
            visit_holder(view, retainer, graph->retainers.items[at], visit, context);
    }
}

typedef struct {
    const View *view;
    const Step *on_route; /* is listed already */
    ClassId only;         /* the group to list, or NO_CLASS */
    uint32_t *counts;     /* by class */
    GArray *retainers;
} Gathering;

static void count_retainer(void *context, Retainer retainer, Ref ref)
{
    (void)ref;
    Gathering *gathering = context;
    gathering->counts[heap_class_id(gathering->view->state->heap, retainer.owner)]++;
}

/* Weak references come last, and poor ones before them. Within each sort, the best path comes first. */
static uint64_t rank_of(const State *state, Object holder, Ref ref)
{
    uint64_t weak = !ref_keeps_alive(ref), poor = (ref & REF_POOR) != 0;
    return weak << 33 | poor << 32 | paths_cost(state->paths, holder);
}

static void gather_retainer(void *context, Retainer retainer, Ref ref)
{
    Gathering *gathering = context;
    const State *state = gathering->view->state;
    ClassId class = heap_class_id(state->heap, retainer.owner);
    uint32_t *count = &gathering->counts[class];
    if (gathering->only == NO_CLASS ? *count == 0 : class != gathering->only)
        return;
    if (gathering->only == NO_CLASS && *count >= GROUP_FROM) {
        retainer.count = *count;
        *count = 0;
    } else if (gathering->on_route && gathering->on_route->hop.holder == retainer.holder &&
               gathering->on_route->hop.owner == retainer.owner) {
        gathering->on_route = NULL;
        return;
    }
    retainer.rank = rank_of(state, retainer.holder, ref);
    g_array_append_val(gathering->retainers, retainer);
}

static int compare_ranks(const void *left, const void *right)
{
    return ORDER(((const Retainer *)left)->rank, ((const Retainer *)right)->rank);
}

static bool is_below(const Held *held, Object object)
{
    while (held && held->object != object)
        held = held->below;
    return held != NULL;
}

static void mark_reference(Row *row, const Rows *rows)
{
    const State *state = rows->view->state;
    const Held *held = rows->context;
    Ref ref =
        row->step.hop.last < state->graph->refs.total ? state->graph->refs.items[row->step.hop.last] : 0;
    const char *note = ref_is_cut(ref)               ? "cut"
                       : !ref_keeps_alive(ref)       ? "weak"
                       : is_below(held, row->object) ? "cycle"
                                                     : NULL;
    row->opens = row->object != NO_OBJECT && !is_below(held, row->object);
    if (note) {
        row->tone = TONE_FAINT;
        g_string_assign(row->text[CELL_NOTE], note);
    } else if (row->object != NO_OBJECT && row->tone != TONE_LEAK &&
               row->object == graph_dominator(state->graph, rows->view->request.object)) {
        g_string_assign(row->text[CELL_NOTE], "dominator");
    }
}

static void fill_on_route(const Rows *rows, Row *row)
{
    const View *view = rows->view;
    const Held *held = rows->context;
    const GArray *route = route_of(view);
    const Step *step = &g_array_index(route, Step, held->route_left - 1);
    if (held->gap) {
        g_string_printf(row->text[CELL_NAME], "… %s hops up, ", figure_count(step[1].skipped).text);
        label_object(view, step->target, row->text[CELL_NAME]);
        row_set_object(row, view, step->target);
        row->opens = true;
        return;
    }
    row->step = *step;
    label_step_up(view, step, row->text[CELL_NAME]);
    row_set_object(row, view, step->hop.owner);
    row_mark_blame(row, blame_for_leak(view->state, route), held->route_left - 1);
    mark_reference(row, rows);
}

static void fill_retainer(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Retainer *retainer = rows_item(rows, Retainer, index);
    if (retainer->holder == NO_OBJECT) {
        fill_on_route(rows, row);
        return;
    }
    row->step = step_of(rows, retainer);
    if (retainer->count) {
        ClassId class = heap_class_id(view->state->heap, retainer->owner);
        label_counted(view, class, retainer->count, row->text[CELL_NAME]);
        row_set_class(row, view, class);
        row->reach = LIKE_HOLDERS;
        row->opens = true;
        return;
    }
    label_step_up(view, &row->step, row->text[CELL_NAME]);
    row_set_object(row, view, retainer->owner);
    mark_reference(row, rows);
}

static RowOpener open_retainer;

static Rows *retainer_rows(const View *view, Held held, ClassId only, Task *task)
{
    auto_pages uint32_t *counts = pages_new(uint32_t, view->state->heap->class_count);
    const Step *on_route =
        held.route_left && !held.gap ? &g_array_index(route_of(view), Step, held.route_left - 1) : NULL;
    Gathering gathering = {view, on_route, only, counts, g_array_new(false, false, sizeof(Retainer))};
    if (held.route_left)
        g_array_append_vals(gathering.retainers, &(Retainer){.holder = NO_OBJECT}, 1);
    if (only == NO_CLASS)
        for_each_retainer(view, held.object, count_retainer, &gathering, task);
    for_each_retainer(view, held.object, gather_retainer, &gathering, task);
    if (only == NO_CLASS)
        g_array_sort(gathering.retainers, compare_ranks);
    Rows *rows = rows_new(view, gathering.retainers, fill_retainer, open_retainer);
    rows->context = g_memdup2(&held, sizeof held);
    rows->free_context = g_free;
    rows->open_first = held.route_left > 0;
    return rows;
}

static Rows *open_retainer(const Rows *rows, size_t index, Task *task)
{
    const View *view = rows->view;
    const Held *held = rows->context;
    const Retainer *retainer = rows_item(rows, Retainer, index);
    if (retainer->count)
        return retainer_rows(view, (Held){held->object, held->below},
                             heap_class_id(view->state->heap, retainer->owner), task);
    if (retainer->holder != NO_OBJECT)
        return retainer_rows(view, (Held){retainer->owner, held}, NO_CLASS, task);
    const Step *step = &g_array_index(route_of(view), Step, held->route_left - 1);
    Held above = held->gap ? (Held){step->target, held, held->route_left}
                           : (Held){step->hop.owner, held, held->route_left - 1, step->skipped > 0};
    return retainer_rows(view, above, NO_CLASS, task);
}

static void fill_subject(const Rows *rows, size_t index, Row *row)
{
    (void)index;
    row_set_object(row, rows->view, rows->view->request.object);
    row->opens = true;
}

static Rows *open_subject(const Rows *rows, size_t index, Task *task)
{
    (void)index;
    return retainer_rows(rows->view, (Held){rows->view->request.object, NULL, route_of(rows->view)->len},
                         NO_CLASS, task);
}

View *retainers_view(const State *state, const Request *request, Task *task, GError **error)
{
    (void)error;
    g_autoptr(GPtrArray) routes = routes_find(state, request, request->path + 1, task);
    size_t path = request->path < routes->len ? request->path : 0;
    View *view = view_new(state, request, NULL, route_columns);
    view_retitle(view, CELL_NAME, "Retainer");
    GString *title = g_string_new("Retainers");
    if (request->printing)
        label_object_with_id(view, request->object, g_string_append(title, " of "));
    if (path)
        g_string_append_printf(title, ", path %zu", path + 1);
    view->title = g_string_free(title, false);
    view->request.path = path;
    view->nested = true;
    view->data = routes->len ? g_array_ref(routes->pdata[path]) : g_array_new(false, false, sizeof(Step));
    view->free_data = (GDestroyNotify)g_array_unref;
    view->rows = rows_new(view, NULL, fill_subject, open_subject);
    view->rows->count = view->rows->open_first = 1;
    return view;
}
