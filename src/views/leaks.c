/* Leaked objects by class and then by chain, or by cause. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/context.h"
#include "views/label.h"
#include "views/leak_groups.h"
#include "views/views.h"

static const Column by_class[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                  {CELL_NATIVE, "Native", "native_bytes"},
                                  {CELL_COUNT, "Count", "count"},
                                  {CELL_KIND, "Kind", "kind", 3},
                                  {CELL_CLASS, NULL, "class"},
                                  {CELL_NAME, "Class", "name"},
                                  SOURCE_COLUMNS(4),
                                  {CELL_ID, "Example", "id", 5},
                                  {CELL_DETAIL, "Held by", "held_by"},
                                  {CELL_SIGNATURE, NULL, "signature"},
                                  {CELLS}};

static const Column by_cause[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                  {CELL_NATIVE, "Native", "native_bytes"},
                                  {CELL_COUNT, "Count", "count"},
                                  {CELL_SIGNATURE, "Signature", "signature", 4},
                                  {CELL_ID, "Example", "id", 5},
                                  {CELL_CLASS, NULL, "class"},
                                  {CELL_NAME, "Cause", "name"},
                                  {CELL_DETAIL, "Pattern", "pattern", 2},
                                  {CELLS}};

/* Fills in the row for some leaks, from the chain that most of them have. */
static void describe_group(Row *row, const View *view, const Chain *chain, uint64_t count, Mass mass)
{
    const LeakGroups *groups = view->data;
    const Findings *findings = view->state->findings;
    row->cluster = groups_cluster(groups, chain->cluster);
    row->object = groups_example(groups, chain);
    row->opens = true;
    row->tone = chain_is_known(view, chain) ? TONE_FAINT : TONE_PLAIN;
    row_set_mass(row, view, mass);
    row_set(row, CELL_COUNT, count);
    row_set_class(row, view, row->cluster->class);
    heap_append_id(view->state->heap, row->object, row->text[CELL_ID]);
    g_string_assign(row->text[CELL_SIGNATURE], signature_of(findings_text(findings, chain->signature)).text);
}

static void append_holder(const View *view, const Chain *chain, Row *row, Cell cell)
{
    GString *out = row->text[cell];
    if (!row_wants(row, cell))
        return;
    label_holder(view, view->state->paths, groups_route(view, chain), out);
    if (chain->other_paths)
        g_string_append_printf(out, ", and %u%s more path%s", chain->other_paths,
                               chain->other_paths >= MOST_OTHER_PATHS ? " or" : "",
                               plural(chain->other_paths));
    if (chain_is_known(view, chain))
        g_string_append(out, " (known)");
}

static Rows *member_rows(const View *view, const Chain *chain)
{
    const LeakGroups *groups = view->data;
    if (view->request.routes)
        return route_rows(view,
                          route_to(view->state->paths, groups_example(groups, chain), view->request.raw));
    return object_rows(view, g_array_append_vals(objects_new(),
                                                 &g_array_index(groups->members, Object, chain->first),
                                                 chain->count));
}

static void fill_chain(const Rows *rows, size_t index, Row *row)
{
    const Chain *chain = groups_chain(rows->view->data, rows->number + index);
    describe_group(row, rows->view, chain, chain->count, chain->mass);
    g_string_printf(row->text[CELL_NAME], "chain %zu", index + 1);
    g_string_truncate(row->text[CELL_SOURCE], 0);
    append_holder(rows->view, chain, row, CELL_DETAIL);
}

static Rows *open_chain(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return member_rows(rows->view, groups_chain(rows->view->data, rows->number + index));
}

static void fill_cluster(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Findings *findings = view->state->findings;
    const Cluster *cluster = groups_cluster(view->data, index);
    const Chain *chain = groups_chain(view->data, cluster->first_chain);
    describe_group(row, view, chain, cluster->count, cluster->mass);
    names_append_title(&view->state->names, cluster->class, row->text[CELL_NAME]);
    g_string_assign(row->text[CELL_KIND], findings_text(findings, cluster->kind));
    /* In print, the chains follow at once. */
    if (cluster->chain_count > 1)
        g_string_printf(row->text[CELL_DETAIL], "%u chains%s", cluster->chain_count,
                        view->request.printing ? "" : ": ");
    if (cluster->chain_count == 1 || !view->request.printing)
        append_holder(view, chain, row, CELL_DETAIL);
    if (*findings_text(findings, cluster->message))
        g_string_append_printf(row->text[CELL_DETAIL], " · %s", findings_text(findings, cluster->message));
    row->opens = !view->request.printing || view->request.routes || cluster->chain_count > 1;
    for (size_t i = 1; i < cluster->chain_count; i++)
        if (!chain_is_known(view, chain + i))
            row->tone = TONE_PLAIN;
}

static Rows *open_cluster(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Cluster *cluster = groups_cluster(rows->view->data, index);
    if (cluster->chain_count == 1)
        return member_rows(rows->view, groups_chain(rows->view->data, cluster->first_chain));
    Rows *chains = rows_new(rows->view, NULL, fill_chain, open_chain);
    chains->number = cluster->first_chain;
    chains->count = cluster->chain_count;
    chains->open_first = rows->view->request.routes ? chains->count : 0;
    return chains;
}

static void fill_victim(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Chain *chain = groups_cause_chain(view->data, rows->context, index);
    describe_group(row, view, chain, chain->count, chain->mass);
    names_append_title(&view->state->names, row->cluster->class,
                       g_string_append(row->text[CELL_NAME], chain->held_by_leak ? "└ " : ""));
    g_string_truncate(row->text[CELL_SIGNATURE], 0);
    row->tone = TONE_LEAK;
    if (chain->held_by_leak)
        label_holder(view, view->state->paths, groups_route(view, chain),
                     g_string_append(row->text[CELL_DETAIL], "held by "));
}

static Rows *open_victim(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return member_rows(rows->view, groups_cause_chain(rows->view->data, rows->context, index));
}

static void fill_cause(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Cause *cause = groups_cause(view->data, index);
    const Chain *chain = groups_cause_chain(view->data, cause, 0);
    describe_group(row, view, chain, cause->leaks, cause->mass);
    append_holder(view, chain, row, CELL_NAME);
    if (row_wants(row, CELL_DETAIL) && groups_route(view, chain)->len)
        g_string_assign(row->text[CELL_DETAIL], pattern_of(view->state, groups_route(view, chain))->name);
    g_string_truncate(row->text[CELL_CLASS], 0);
    row->reach = LIKE_TARGETS;
}

static Rows *open_cause(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    Rows *victims = rows_new(rows->view, NULL, fill_victim, open_victim);
    victims->context = groups_cause(rows->view->data, index);
    victims->count = groups_cause(rows->view->data, index)->count;
    victims->open_first = rows->view->request.routes ? victims->count : 0;
    return victims;
}

static const char *why_empty(const State *state)
{
    Verdict verdict = state_verdict(state);
    return verdict == VERDICT_UNKNOWN      ? "Verdict: unknown."
           : verdict == VERDICT_CLEAN      ? "No leaks."
           : state->findings->member_count ? "No leak passes the filter."
                                           : "With these cuts, every leak is freed.";
}

static void note_total(View *view)
{
    const LeakGroups *groups = view->data;
    unsigned count = groups->members->len;
    if (count)
        view_note(view, "%s leaked object%s in %s class%s keep%s %s alive: %s of the heap.",
                  figure_count(count).text, plural(count), figure_count(groups->clusters->len).text,
                  groups->clusters->len == 1 ? "" : "es", count == 1 ? "s" : "",
                  label_mass(groups->mass).text, label_share(view->state, groups->mass).text);
}

/* Adds `Class × 3` to a list that names only its first few. */
static void append_counted(const View *view, size_t position, ClassId class, uint32_t count, GString *list)
{
    enum { NAMED = 5 };
    if (position < NAMED)
        label_counted(view, class, count, g_string_append(list, position ? ", " : ""));
    else if (position == NAMED)
        g_string_append(list, ", …");
}

/* What fails --check, which may be too small to be among the rows that are printed. */
static void note_new(View *view)
{
    const LeakGroups *groups = view->data;
    if (!groups->members->len || !view->request.known || !g_hash_table_size(view->request.known))
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0, position = 0; i < groups->chains->len; i++) {
        const Chain *chain = groups_chain(groups, i);
        if (!chain_is_known(view, chain))
            append_counted(view, position++, groups_cluster(groups, chain->cluster)->class, chain->count,
                           list);
    }
    view_note(view, "%s%s",
              list->len ? "Neither in the baseline nor ignored: " : "All are in the baseline or ignored.",
              list->str);
}

static void note_flagged(View *view)
{
    const Findings *findings = view->state->findings;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < findings->flagged_count; i++)
        append_counted(view, i, findings->flagged[i].class, findings->flagged[i].count, list);
    if (list->len)
        view_note(view, "Flagged, but no leak rule is about their class: %s", list->str);
}

View *leaks_view(const State *state, const Request *request, Task *task, GError **error)
{
    bool causes = g_strcmp0(request->group, "cause") == 0;
    if (request->group && !causes && !g_str_equal(request->group, "class")) {
        error_set(error, "leaks can be grouped by class or by cause");
        return NULL;
    }
    g_autoptr(View) view =
        view_new(state, request, g_strdup(causes ? "Leaks by cause" : "Leaks"), causes ? by_cause : by_class);
    const LeakGroups *groups = view->data = leak_groups_new(view, causes, task, error);
    view->free_data = leak_groups_free;
    if (!groups)
        return NULL;
    view->rows = rows_new(view, NULL, causes ? fill_cause : fill_cluster, causes ? open_cause : open_cluster);
    view->rows->count = (causes ? groups->causes : groups->clusters)->len;
    view->rows->open_first = causes || request->printing ? view->rows->count : 0;
    view->to_json = leaks_to_json;
    view->nested = true;
    view->empty = why_empty(state);
    if (request->section)
        return g_steal_pointer(&view);
    if (request->printing) {
        note_total(view);
        note_new(view);
    }
    view_note_context(view, true);
    if (request->printing || groups->members->len == 0)
        note_flagged(view);
    return g_steal_pointer(&view);
}

bool leaks_all_known(const View *view)
{
    const LeakGroups *groups = view->data;
    for (size_t i = 0; i < groups->chains->len; i++)
        if (!chain_is_known(view, groups_chain(groups, i)))
            return false;
    return true;
}
