/* For views that list items under headings. The view's data is an array of Keyed, where one key is one
 * heading. */
#ifndef HEAPTUI_VIEWS_HEADINGS_H
#define HEAPTUI_VIEWS_HEADINGS_H

#include "views/view.h"

typedef struct {
    uint32_t first, count; /* among the view's items */
    Mass mass;
} Heading;

/* A view with no items yet. */
View *headed_view(const State *state, const Request *request, const char *title, const Column *columns);

static inline uint32_t heading_item(const View *view, const Heading *heading, size_t index)
{
    return g_array_index((const GArray *)view->data, Keyed, heading->first + index).item;
}

/* Sorts the items, and gives a Heading for each run of `least` or more with one key, the heaviest first. */
GArray *headings_find(const View *view, size_t least, Mass (*weigh)(const View *, const Heading *));

#endif
