/* What the views of a breakdown share: the flame chart, merged root paths, and sampled call stacks. */
#ifndef HEAPTUI_VIEWS_BREAKDOWN_ROWS_H
#define HEAPTUI_VIEWS_BREAKDOWN_ROWS_H

#include "views/view.h"

/* The whole tree, or if that leaves anything out, one pruned to the selected objects, which the view keeps as
 * its data. */
const Tree *view_tree(View *view, TreeKind kind, const Bitset *selected, Task *task, GError **error);

/* Gives the view the breakdown and its rows, and hands the view over; or if there is no breakdown, NULL. */
View *view_show_breakdown(View **view, Breakdown *breakdown, const Task *task);

/* calls.c: the dump's call stacks, as a tree or for the chart. */
View *call_stacks_view(const State *state, const Request *request, bool icicle, const Task *task);

#endif
