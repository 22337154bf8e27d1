/* A view with some of its rows open and sorted, read as one list. The screen and the printers both walk this.
 */
#ifndef HEAPTUI_VIEWS_LISTING_H
#define HEAPTUI_VIEWS_LISTING_H

#include "views/view.h"

/* One list of rows. */
typedef struct Branch {
    Rows *rows;
    struct Branch *parent;
    size_t index; /* in the parent, as sorted */
    unsigned depth;
    uint32_t *order;    /* NULL if the rows are in their own order */
    GHashTable *opened; /* by index, Branches */
} Branch;

/* A line of the listing. No branch means none. */
typedef struct {
    Branch *branch;
    size_t index;
} Position;

typedef struct {
    View *view;
    Branch *top;
    Cell sorted_by; /* CELLS for the view's own order */
    bool reversed;
} Listing;

/* Takes the view over, sorts it, and opens the rows that start out open. The request's `sort` is a column's
 * title or key, with a minus before it to reverse the order. Numbers go from the largest, and text from A. */
Listing *listing_open(View *view, Task *task, GError **error);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* The rows beneath a line, which the listing does not yet hold; so any thread may make them. NULL if
 * cancelled. */
Branch *listing_prepare(const Listing *listing, Position position, Task *task);
void listing_attach(Branch *branch);
void listing_close(Position position);

Branch *position_opened(Position position);
void position_load(Position position, Row *row);

static inline bool position_equal(Position left, Position right)
{
    return left.branch == right.branch && left.index == right.index;
}

static inline Position position_parent(Position position)
{
    return (Position){position.branch->parent, position.branch->index};
}

Position listing_first(const Listing *listing);
Position listing_last(const Listing *listing);
Position position_next(Position position);
Position position_previous(Position position);

/* The line after this one's branch and all beneath it. */
Position position_after_branch(Position position);

/* The row's name after its indentation and, if asked for, the mark that says whether it is open. */
void position_append_name(Position position, const Row *row, bool marks, bool ascii, GString *out);

#endif
