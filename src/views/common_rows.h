/* Kinds of rows that several views have. */
#ifndef HEAPTUI_VIEWS_COMMON_ROWS_H
#define HEAPTUI_VIEWS_COMMON_ROWS_H

#include "views/view.h"

static inline GArray *objects_new(void)
{
    return g_array_new(false, false, sizeof(Object));
}

static inline bool freed_by_cuts(const State *state, Object object)
{
    return !graph_reachable(state->graph, object) && graph_reachable(&state->uncut->graph, object);
}

/* A row for each member, those that retain the most first. */
Rows *heaviest_rows(const View *view, const Bitset *members);

/* A row for each of the Objects, which are taken over. */
Rows *object_rows(const View *view, GArray *objects);

/* A row for each Step of a route, which is taken over, with the references to blame marked. */
Rows *route_rows(const View *view, GArray *route);

/* For views whose rows are references. */
extern const Column route_columns[];

/* Up to `most` routes to the request's object, each of which needs a cut of its own. */
GPtrArray *routes_find(const State *state, const Request *request, size_t most, const Task *task);

static inline bool blame_covers(Blame blame, size_t step)
{
    return step >= blame.first && step <= blame.leak;
}

/* The steps to blame for the first leak on a route; none if it has no leak. */
Blame blame_for_leak(const State *state, const GArray *route);

/* Marks the row of a step if that is to blame, unless it has a note already. */
void row_mark_blame(Row *row, Blame blame, size_t step);

/* The `hops` of a chain. */
json_t *json_of_route(const View *view, const GArray *route);

/* Rows that are written out beforehand. Each call of table_add gives a row to fill in. */
Rows *table_new(const View *view);
Row *table_add(Rows *table);

/* Gives the last row rows of its own, which start out open. */
void table_nest(Rows *table, GArray *route);

/* A view whose rows are the lines of a text, which is taken over and must be safe for a terminal. */
View *document_view(const State *state, const Request *request, char *title, char *text, bool markdown);

#endif
