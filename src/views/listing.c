#include "views/listing.h"

#include "base/text.h"

enum { DEEPEST_INDENT = 24, ROWS_BETWEEN_CHECKS = 1024 };

static void branch_free(void *item)
{
    /* Without recursion, and children before their parents, whose rows they may point into. */
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, item);
    for (size_t i = 0; i < all->len; i++) {
        GHashTableIter opened;
        g_hash_table_iter_init(&opened, ((Branch *)all->pdata[i])->opened);
        for (void *child; g_hash_table_iter_next(&opened, NULL, &child);)
            g_ptr_array_add(all, child);
    }
    for (size_t i = all->len; i-- > 0;) {
        Branch *branch = all->pdata[i];
        if (branch->parent)
            rows_free(branch->rows);
        g_hash_table_unref(branch->opened);
        g_free(branch->order);
        g_free(branch);
    }
}

static int compare_texts(const void *left, const void *right)
{
    const char *a = GSIZE_TO_POINTER(((const Keyed *)left)->key),
               *b = GSIZE_TO_POINTER(((const Keyed *)right)->key);
    int order = a == b ? 0 : g_ascii_strcasecmp(a, b);
    return order ? order : ORDER(((const Keyed *)left)->item, ((const Keyed *)right)->item);
}

/* For text, the address of a copy. Signed numbers get keys that put the largest first, and empty cells last.
 */
static uint64_t sort_key(const Row *row, Cell cell, GStringChunk *texts)
{
    if (cell == CELL_ID)
        return g_ascii_strtoull(row->text[cell]->str, NULL, 0);
    if (cell_is_text(cell))
        return GPOINTER_TO_SIZE(g_string_chunk_insert_const(texts, row->text[cell]->str));
    return row_has(row, cell) ? (uint64_t)row->number[cell] ^ INT64_MAX : UINT64_MAX;
}

static uint32_t *sorted_order(const Listing *listing, const Rows *rows, Task *task)
{
    Cell cell = listing->sorted_by;
    if (cell == CELLS || rows->in_order)
        return NULL;
    g_auto(Row) row = row_new(UINT32_C(1) << cell);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    auto_pages Keyed *keys = pages_new(Keyed, rows->count);
    task_begin(task, "Sorting", rows->count);
    for (uint32_t i = 0; i < rows->count; i++) {
        if (i % ROWS_BETWEEN_CHECKS == 0) {
            task_advance(task, ROWS_BETWEEN_CHECKS);
            if (task_cancelled(task))
                return NULL;
        }
        row_load(&row, rows, i);
        keys[i] = (Keyed){sort_key(&row, cell, texts), i};
    }
    if (cell_is_text(cell) && cell != CELL_ID)
        qsort(keys, rows->count, sizeof *keys, compare_texts);
    else
        sort_keyed(keys, rows->count);
    uint32_t *order = g_new(uint32_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        order[i] = keys[listing->reversed ? rows->count - 1 - i : i].item;
    return order;
}

static Branch *branch_new(const Listing *listing, Rows *rows, Position parent, Task *task)
{
    Branch *branch = g_new(Branch, 1);
    *branch = (Branch){rows,
                       parent.branch,
                       parent.index,
                       parent.branch ? parent.branch->depth + 1 : 0,
                       sorted_order(listing, rows, task),
                       g_hash_table_new(NULL, NULL)};
    return branch;
}

static size_t row_index(Position position)
{
    return position.branch->order ? position.branch->order[position.index] : position.index;
}

static Branch *open_one(const Listing *listing, Position position, Task *task)
{
    Rows *rows = position.branch->rows->open(position.branch->rows, row_index(position), task);
    return rows ? branch_new(listing, rows, position, task) : NULL;
}

/* Frees the branch if cancelled. */
static Branch *open_by_default(const Listing *listing, Branch *top, Task *task)
{
    g_auto(Row) row = row_new(0);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, top);
    for (size_t next = 0; next < waiting->len; next++) {
        Branch *branch = waiting->pdata[next];
        size_t end = branch->order && branch->rows->open_first
                         ? branch->rows->count
                         : MIN(branch->rows->open_first, branch->rows->count);
        for (Position at = {branch, 0}; at.index < end && !task_cancelled(task); at.index++) {
            if (row_index(at) >= branch->rows->open_first)
                continue;
            position_load(at, &row);
            Branch *child = row.opens ? open_one(listing, at, task) : NULL;
            if (child) {
                listing_attach(child);
                g_ptr_array_add(waiting, child);
            }
        }
    }
    if (task_cancelled(task))
        g_clear_pointer(&top, branch_free);
    return top;
}

static bool choose_column(Listing *listing, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    listing->reversed = *name == '-';
    name += listing->reversed;
    for (size_t i = 0; i < listing->view->columns->len; i++) {
        const Column *column = view_column(listing->view, i);
        g_autofree char *title = column_word(column);
        if ((title && g_ascii_strcasecmp(title, name) == 0) || g_strcmp0(column->key, name) == 0) {
            listing->sorted_by = column->cell;
            return true;
        }
        if (title && *title)
            g_string_append(g_string_append(known, known->len ? ", " : ""), title);
    }
    return failure(error, "this view has no column '%s'; it has %s", name, known->str);
}

Listing *listing_open(View *view, Task *task, GError **error)
{
    const char *column = view->request.sort;
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing = (Listing){.view = view, .sorted_by = CELLS};
    if (!task_check(task, error) || (column && !choose_column(listing, column, error)))
        return NULL;
    listing->top = open_by_default(listing, branch_new(listing, view->rows, (Position){0}, task), task);
    return task_check(task, error) ? g_steal_pointer(&listing) : NULL;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    g_clear_pointer(&listing->top, branch_free);
    view_free(listing->view);
    g_free(listing);
}

Branch *listing_prepare(const Listing *listing, Position position, Task *task)
{
    Branch *branch = open_one(listing, position, task);
    return branch ? open_by_default(listing, branch, task) : NULL;
}

void listing_attach(Branch *branch)
{
    g_hash_table_insert(branch->parent->opened, GSIZE_TO_POINTER(branch->index), branch);
}

void listing_close(Position position)
{
    Branch *branch = position_opened(position);
    g_hash_table_remove(position.branch->opened, GSIZE_TO_POINTER(position.index));
    if (branch)
        branch_free(branch);
}

Branch *position_opened(Position position)
{
    return g_hash_table_lookup(position.branch->opened, GSIZE_TO_POINTER(position.index));
}

void position_load(Position position, Row *row)
{
    row_load(row, position.branch->rows, row_index(position));
}

Position listing_first(const Listing *listing)
{
    return (Position){listing->top->rows->count ? listing->top : NULL, 0};
}

static Position last_beneath(Position position)
{
    for (Branch *child; (child = position_opened(position)) && child->rows->count;)
        position = (Position){child, child->rows->count - 1};
    return position;
}

Position listing_last(const Listing *listing)
{
    return listing->top->rows->count ? last_beneath((Position){listing->top, listing->top->rows->count - 1})
                                     : (Position){0};
}

static Position next_sibling_or_above(Position position)
{
    while (position.branch && position.index + 1 >= position.branch->rows->count)
        position = position_parent(position);
    return (Position){position.branch, position.branch ? position.index + 1 : 0};
}

Position position_next(Position position)
{
    Branch *child = position_opened(position);
    return child && child->rows->count ? (Position){child, 0} : next_sibling_or_above(position);
}

Position position_after_branch(Position position)
{
    return next_sibling_or_above(position_parent(position));
}

Position position_previous(Position position)
{
    return position.index ? last_beneath((Position){position.branch, position.index - 1})
                          : position_parent(position);
}

void position_append_name(Position position, const Row *row, bool marks, bool ascii, GString *out)
{
    unsigned depth = position.branch->depth;
    int indent = marks ? 1 : 2;
    /* Past a depth the indentation would leave no room, so a number stands for it. */
    if (depth > DEEPEST_INDENT)
        g_string_append_printf(out, "%*u ", DEEPEST_INDENT * indent - 1, depth);
    else
        g_string_append_printf(out, "%*s", (int)depth * indent, "");
    if (marks)
        text_append_safe(out, !row->opens ? "  " : position_opened(position) ? "▾ " : "▸ ", ascii);
    row_append_cell(row, CELL_NAME, ascii, out);
}
