/* Who owns the memory. Like siblings are one row, and so is a long linked list. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/context.h"
#include "views/label.h"
#include "views/views.h"

enum { GROUP_FROM = 3, LIST_FROM = 8, DEEPEST_PRINTED = 12 };

static const Column columns[] = {{CELL_RETAINED, "Retained", "retained_bytes"},
                                 {CELL_SHARE, "Share", NULL, 2},
                                 {CELL_NATIVE, "Native", "native_bytes", 1},
                                 {CELL_COUNT, NULL, "count"},
                                 {CELL_CLASS, NULL, "class"},
                                 {CELL_NAME, "Object", "name"},
                                 {CELL_NOTE, "", "note", 3},
                                 {CELL_ID, "Id", "id", 4},
                                 SOURCE_COLUMNS(5),
                                 {CELLS}};

typedef struct {
    enum { SINGLE, GROUP, LIST } shape;
    uint32_t position;     /* in the tree; of a group, of its heaviest */
    uint32_t first, count; /* of a group: among the siblings; of a list: its length */
    Mass mass;
} Owner;

static const Tree *tree_of(const View *view)
{
    return view->data;
}

static ClassId class_at(const View *view, uint32_t position)
{
    const Heap *heap = view->state->heap;
    return heap_merged_class(heap, heap_class_id(heap, tree_object(tree_of(view), position)));
}

static Mass mass_at(const View *view, uint32_t position)
{
    return tree_mass(tree_of(view), position, tree_end(tree_of(view), position));
}

/* The heaviest child of the same class, or 0. */
static uint32_t next_link(const View *view, uint32_t position)
{
    const Tree *tree = tree_of(view);
    uint32_t link = 0;
    for (uint32_t child = position + 1; child < tree_end(tree, position); child = tree_end(tree, child))
        if (class_at(view, child) == class_at(view, position) &&
            (!link || tree_end(tree, child) - child > tree_end(tree, link) - link))
            link = child;
    return link;
}

/* One object, or the list that starts with it. */
static Owner lone_owner(const View *view, uint32_t position)
{
    uint32_t length = 1;
    for (uint32_t link = position; !view->request.raw && (link = next_link(view, link));)
        length++;
    bool list = length >= LIST_FROM;
    return (Owner){list ? LIST : SINGLE, position, 0, list ? length : 1, mass_at(view, position)};
}

/* The siblings from `first` on that have its key. */
static Owner like_siblings(const View *view, const GArray *siblings, uint32_t first)
{
    const Keyed *items = &g_array_index(siblings, Keyed, first);
    Owner group = {GROUP, items[0].item, first, 0, {0}};
    uint64_t most = 0;
    for (; first + group.count < siblings->len && items[group.count].key == items[0].key; group.count++) {
        Mass mass = mass_at(view, items[group.count].item);
        mass_add(&group.mass, mass);
        if (mass_weight(mass) > most) {
            most = mass_weight(mass);
            group.position = items[group.count].item;
        }
    }
    return group;
}

/* Sorts the siblings by class, and gives their Owners, the heaviest first. */
static GArray *find_owners(const View *view, GArray *siblings)
{
    Keyed *items = (Keyed *)(void *)siblings->data;
    for (size_t i = 0; i < siblings->len; i++)
        items[i].key = class_at(view, items[i].item);
    sort_keyed(items, siblings->len);
    GArray *owners = g_array_new(false, false, sizeof(Owner));
    for (uint32_t first = 0; first < siblings->len;) {
        Owner owner = like_siblings(view, siblings, first);
        if (owner.count < GROUP_FROM)
            owner = lone_owner(view, items[first].item);
        g_array_append_val(owners, owner);
        first += owner.shape == GROUP ? owner.count : 1;
    }
    sort_heaviest_first(owners, Owner);
    return owners;
}

static void name_single(const View *view, Object object, GString *out)
{
    const State *state = view->state;
    Step step = route_step(state->paths, object, view->request.raw);
    Object dominator = graph_dominator(state->graph, object);
    if (dominator < state->heap->count && (step.hop.owner == dominator || step.hop.holder == dominator))
        label_step_down(view, &step, out);
    else
        label_object(view, object, out);
}

static void set_single(Row *row, const View *view, uint32_t position)
{
    Object object = tree_object(tree_of(view), position);
    if (row_wants(row, CELL_NAME))
        name_single(view, object, row->text[CELL_NAME]);
    row_set_object(row, view, object);
    row_set(row, CELL_COUNT, 1);
    row->step = route_step(view->state->paths, object, false);
    row->opens = tree_end(tree_of(view), position) > position + 1;
}

static void fill_owner(const Rows *rows, size_t index, Row *row)
{
    const View *view = rows->view;
    const Owner *owner = rows_item(rows, Owner, index);
    if (owner->shape == GROUP) {
        label_counted(view, class_at(view, owner->position), owner->count, row->text[CELL_NAME]);
        row_set_class(row, view, class_at(view, owner->position));
        row->object = tree_object(tree_of(view), owner->position);
        row->opens = true;
    } else {
        set_single(row, view, owner->position);
    }
    if (owner->shape == LIST)
        g_string_append_printf(row->text[CELL_NAME], ", a list of %s", figure_count(owner->count).text);
    row_set(row, CELL_COUNT, owner->count);
    row_set_mass(row, view, owner->mass);
}

static RowOpener open_owner;

/* Takes over the siblings: Keyed, whose items are positions. The rows keep their depth as their number. */
static Rows *owner_rows(const View *view, GArray *siblings, size_t depth)
{
    GArray *owners = find_owners(view, siblings);
    Rows *rows = rows_new(view, owners, fill_owner, open_owner);
    rows->number = depth;
    rows->context = siblings;
    rows->free_context = (GDestroyNotify)g_array_unref;
    /* A printed view cannot be opened, so it follows whatever holds a tenth of the heap. */
    while (view->request.printing && depth < DEEPEST_PRINTED && rows->open_first < owners->len &&
           rows_item(rows, Owner, rows->open_first)->shape == SINGLE &&
           mass_weight(rows_item(rows, Owner, rows->open_first)->mass) * 10 >
               mass_weight(view->state->graph->reachable))
        rows->open_first++;
    return rows;
}

static Rows *child_rows(const View *view, uint32_t position, uint32_t left_out, size_t depth)
{
    const Tree *tree = tree_of(view);
    GArray *children = g_array_new(false, false, sizeof(Keyed));
    for (uint32_t child = position + 1; child < tree_end(tree, position);) {
        /* What a container's storage dominates is the container's. Storage that several share stands for
         * itself. */
        bool folded = !view->request.raw && position > 0 && tree_end(tree, child) > child + 1 &&
                      child != left_out &&
                      heap_role(view->state->heap, tree_object(tree, child)) == ROLE_STORAGE;
        if (!folded && child != left_out)
            g_array_append_vals(children, &(Keyed){0, child}, 1);
        child = folded ? child + 1 : tree_end(tree, child);
    }
    return owner_rows(view, children, depth);
}

static void fill_member(const Rows *rows, size_t index, Row *row)
{
    set_single(row, rows->view, rows_item(rows, Keyed, index)->item);
}

static Rows *open_member(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return child_rows(rows->view, rows_item(rows, Keyed, index)->item, 0, 0);
}

static Rows *member_rows(const View *view, const GArray *siblings, const Owner *group)
{
    GArray *members = g_array_set_size(g_array_new(false, false, sizeof(Keyed)), group->count);
    for (uint32_t i = 0; i < group->count; i++) {
        uint32_t position = g_array_index(siblings, Keyed, group->first + i).item;
        g_array_index(members, Keyed, i) = (Keyed){~mass_weight(mass_at(view, position)), position};
    }
    sort_keyed((Keyed *)(void *)members->data, members->len);
    return rows_new(view, members, fill_member, open_member);
}

/* The position of a list's next link, or 0. Each link is shown without those after it. */
static uint32_t link_after(const Rows *rows, size_t index)
{
    return index + 1 < rows->count ? *rows_item(rows, uint32_t, index + 1) : 0;
}

static void fill_link(const Rows *rows, size_t index, Row *row)
{
    uint32_t position = *rows_item(rows, uint32_t, index), next = link_after(rows, index);
    set_single(row, rows->view, position);
    if (next) {
        Mass whole = mass_at(rows->view, position), rest = mass_at(rows->view, next);
        row_set_mass(row, rows->view, (Mass){0, whole.bytes - rest.bytes, whole.native - rest.native});
    }
}

static Rows *open_link(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    return child_rows(rows->view, *rows_item(rows, uint32_t, index), link_after(rows, index), 0);
}

static Rows *link_rows(const View *view, const Owner *list)
{
    GArray *links = g_array_sized_new(false, false, sizeof(uint32_t), list->count);
    for (uint32_t link = list->position; links->len < list->count; link = next_link(view, link))
        g_array_append_val(links, link);
    return rows_new(view, links, fill_link, open_link);
}

static Rows *open_owner(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Owner *owner = rows_item(rows, Owner, index);
    if (owner->shape == GROUP)
        return member_rows(rows->view, rows->context, owner);
    if (owner->shape == LIST)
        return link_rows(rows->view, owner);
    return child_rows(rows->view, owner->position, 0, rows->number + 1);
}

/* The selected objects in a range that no other selected one dominates. */
static Rows *topmost_rows(const View *view, const Bitset *selected, uint32_t begin, uint32_t end)
{
    const Tree *tree = tree_of(view);
    GArray *topmost = g_array_new(false, false, sizeof(Keyed));
    for (uint32_t at = begin; at < end;) {
        bool wanted = bitset_has(selected, MIN(tree_object(tree, at), view->state->heap->count));
        if (wanted)
            g_array_append_vals(topmost, &(Keyed){0, at}, 1);
        at = wanted ? tree_end(tree, at) : at + 1;
    }
    return owner_rows(view, topmost, 0);
}

View *dominators_view(const State *state, const Request *request, Task *task, GError **error)
{
    g_autoptr(View) view = view_new(state, request, NULL, columns);
    if (request->object == NO_OBJECT)
        view->title = g_strdup("Dominators");
    else
        view_title_by_object(view, "Owned by ");
    auto_pages Bitset *selected = NULL;
    if (!view_needs_objects(state, error) || !view_select(view, NULL, &selected, task, error))
        return NULL;
    const Tree *tree = findings_tree(state->findings, TREE_DOMINATORS, task, error);
    if (!tree)
        return NULL;
    view->data = (void *)tree; /* the findings' own */
    view->nested = true;
    uint32_t position = request->object == NO_OBJECT ? 0 : tree_position(tree, request->object);
    if (position == tree->count) {
        view->rows = object_rows(view, g_array_append_val(objects_new(), request->object));
    } else if (selected) {
        view->rows = topmost_rows(view, selected, MAX(position, 1), tree_end(tree, position));
    } else if (position > 0) {
        GArray *only =
            g_array_append_vals(g_array_new(false, false, sizeof(Keyed)), &(Keyed){0, position}, 1);
        view->rows = owner_rows(view, only, 0);
        view->rows->open_first = 1;
    } else {
        view->rows = child_rows(view, 0, 0, 0);
        if (!request->printing && state->uncut->member_count == 0)
            view_note_context(view, false);
    }
    return g_steal_pointer(&view);
}
