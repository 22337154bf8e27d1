/* The histogram: by class, or by file, package or origin, each opening into classes and those into instances.
 */
#include "analysis/histogram.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

static const Column columns[] = {{CELL_CLASS, NULL, "class"},
                                 {CELL_RETAINED, "Retained", "retained_bytes"},
                                 {CELL_SHARE, "Share", NULL, 3},
                                 {CELL_NATIVE, "Native", "native_bytes", 2},
                                 {CELL_SHALLOW, "Shallow", "shallow_bytes", 1},
                                 {CELL_COUNT, "Count", "count"},
                                 {CELL_NAME, "Class", NULL},
                                 {CELL_ID, "Largest", "largest", 5},
                                 SOURCE_COLUMNS(4),
                                 {CELLS}};

typedef enum { BY_CLASS, BY_FILE, BY_PACKAGE, BY_ORIGIN } Grouping;
static const char *const grouping_names[] = {"Class", "File", "Package", "Origin"};

typedef struct {
    Grouping grouping;
    Bitset *members;
    ClassId *group_of; /* by class: the one that stands for it */
    Tally *classes, *groups;
} Histogram;

static void free_histogram(void *data)
{
    Histogram *histogram = data;
    pages_free(histogram->members);
    pages_free(histogram->group_of);
    pages_free(histogram->classes);
    pages_free(histogram->groups);
    g_free(histogram);
}

static void append_group_name(const View *view, ClassId id, GString *out)
{
    static const char *const origins[] = {"app", "framework", "VM"};
    const Heap *heap = view->state->heap;
    const Class *class = heap_class(heap, id);
    Grouping grouping = ((const Histogram *)view->data)->grouping;
    Symbol symbol = names_symbol(&view->state->names, id);
    /* A qualified name such as java.util.HashMap, or Class<java.util.HashMap>, holds its package. */
    const char *qualified = strchr(symbol.name, '<') ? strchr(symbol.name, '<') + 1 : symbol.name,
               *dot = strrchr(qualified, '.');
    if (grouping == BY_FILE && *symbol.file)
        g_string_append(out, symbol.file);
    else if (grouping == BY_PACKAGE && class->package)
        g_string_append(out, heap_name(heap, class->package));
    else if (grouping == BY_PACKAGE && dot && !*symbol.file && g_ascii_islower(*qualified) &&
             !strchr(qualified, ' '))
        g_string_append_len(out, qualified, dot - qualified);
    else
        g_string_append(out, origins[MIN(class->origin, ORIGIN_VM)]);
}

static void set_tally(Row *row, const View *view, const Tally *tally)
{
    row->object = tally->largest;
    row->opens = true;
    row_set_mass(row, view, tally->retained);
    row_set(row, CELL_SHALLOW, tally->shallow);
    row_set(row, CELL_COUNT, tally->count);
    heap_append_id(view->state->heap, tally->largest, row->text[CELL_ID]);
}

static void fill_class(const Rows *rows, size_t index, Row *row)
{
    ClassId class = rows_item(rows, Keyed, index)->item;
    set_tally(row, rows->view, &((const Histogram *)rows->view->data)->classes[class]);
    names_append_title(&rows->view->state->names, class, row->text[CELL_NAME]);
    row_set_class(row, rows->view, class);
}

static Rows *open_class(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Histogram *histogram = rows->view->data;
    const Heap *heap = rows->view->state->heap;
    ClassId class = rows_item(rows, Keyed, index)->item;
    auto_pages Bitset *instances = bitset_new(heap->count);
    for (Object object = 0; object < heap->count; object++)
        if (heap_merged_class(heap, heap_class_id(heap, object)) == class &&
            (!histogram->members || bitset_has(histogram->members, object)))
            bitset_add(instances, object);
    return heaviest_rows(rows->view, instances);
}

/* The classes with any objects, of one group or with NO_CLASS of all, the heaviest first. */
static GArray *rank(const View *view, const Tally *tallies, ClassId group)
{
    const Histogram *histogram = view->data;
    GArray *ranked = g_array_new(false, false, sizeof(Keyed));
    for (ClassId class = 0; class < view->state->heap->class_count; ++class)
        if (tallies[class].count && (group == NO_CLASS || histogram->group_of[class] == group))
            g_array_append_vals(ranked, &(Keyed){~mass_weight(tallies[class].retained), class}, 1);
    sort_keyed((Keyed *)(void *)ranked->data, ranked->len);
    return ranked;
}

static void fill_group(const Rows *rows, size_t index, Row *row)
{
    ClassId group = rows_item(rows, Keyed, index)->item;
    set_tally(row, rows->view, &((const Histogram *)rows->view->data)->groups[group]);
    append_group_name(rows->view, group, row->text[CELL_NAME]);
    g_string_assign(row->text[CELL_CLASS], row->text[CELL_NAME]->str);
}

static Rows *open_group(const Rows *rows, size_t index, Task *task)
{
    (void)task;
    const Histogram *histogram = rows->view->data;
    return rows_new(rows->view, rank(rows->view, histogram->classes, rows_item(rows, Keyed, index)->item),
                    fill_class, open_class);
}

/* A module is named as its file but for the extension. It joins that file, and so comes last, lest it name
 * the group. */
static ClassId *group_classes(const View *view, Grouping grouping)
{
    const Heap *heap = view->state->heap;
    ClassId *group_of = pages_new(ClassId, heap->class_count);
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (int modules = 0; modules < 2; modules++) {
        for (ClassId id = 0; id < heap->class_count; id++) {
            if ((heap_class(heap, id)->role == ROLE_MODULE) != modules)
                continue;
            append_group_name(view, id, g_string_truncate(key, 0));
            const char *extension = grouping == BY_FILE ? strrchr(names_base(key->str), '.') : NULL;
            if (extension)
                g_string_truncate(key, (size_t)(extension - key->str));
            if (!g_hash_table_contains(first, key->str))
                g_hash_table_insert(first, g_strdup(key->str), GUINT_TO_POINTER(id));
            group_of[id] = GPOINTER_TO_UINT(g_hash_table_lookup(first, key->str));
        }
    }
    return group_of;
}

static bool parse_grouping(const char *name, Grouping *grouping, GError **error)
{
    for (*grouping = BY_CLASS; *grouping <= BY_ORIGIN; ++*grouping)
        if (!name || g_ascii_strcasecmp(name, grouping_names[*grouping]) == 0 ||
            (*grouping == BY_PACKAGE && g_str_equal(name, "module")))
            return true;
    return failure(error, "classes can be grouped by class, file, package (or module) or origin");
}

/* What cuts have freed is gone from the count; the dump's own garbage stays in it. */
static void leave_out_freed(const State *state, Bitset **members)
{
    auto_pages Bitset *selected = *members;
    *members = bitset_new(state->heap->count + 1);
    for (Object object = 0; object < state->heap->count; object++)
        if ((!selected || bitset_has(selected, object)) && !freed_by_cuts(state, object))
            bitset_add(*members, object);
}

View *classes_view(const State *state, const Request *request, Task *task, GError **error)
{
    Grouping grouping;
    if (!view_needs_objects(state, error) || !parse_grouping(request->group, &grouping, error))
        return NULL;
    g_autoptr(View) view =
        view_new(state, request,
                 grouping ? g_strconcat("Classes by ", request->group, NULL) : g_strdup("Classes"), columns);
    Histogram *histogram = view->data = g_new0(Histogram, 1);
    view->free_data = free_histogram;
    histogram->grouping = grouping;
    view_retitle(view, CELL_NAME, grouping_names[grouping]);
    if (!view_select(view, NULL, &histogram->members, task, error))
        return NULL;
    const Tree *tree = findings_tree(state->findings, TREE_DOMINATORS, task, error);
    if (!tree)
        return NULL;
    if (state->cuts->len)
        leave_out_freed(state, &histogram->members);
    histogram->classes = histogram_count(state->graph, NULL, histogram->members, tree, task);
    if (grouping == BY_CLASS) {
        view->rows = rows_new(view, rank(view, histogram->classes, NO_CLASS), fill_class, open_class);
    } else {
        histogram->group_of = group_classes(view, grouping);
        histogram->groups =
            histogram_count(state->graph, histogram->group_of, histogram->members, tree, task);
        view->rows = rows_new(view, rank(view, histogram->groups, NO_CLASS), fill_group, open_group);
    }
    return g_steal_pointer(&view);
}
