#include "views/headings.h"

View *headed_view(const State *state, const Request *request, const char *title, const Column *columns)
{
    View *view = view_new(state, request, g_strdup(title), columns);
    view->data = g_array_new(false, false, sizeof(Keyed));
    view->free_data = (GDestroyNotify)g_array_unref;
    return view;
}

GArray *headings_find(const View *view, size_t least, Mass (*weigh)(const View *, const Heading *))
{
    const GArray *listed = view->data;
    Keyed *items = (Keyed *)(void *)listed->data;
    GArray *headings = g_array_new(false, false, sizeof(Heading));
    sort_keyed(items, listed->len);
    for (uint32_t first = 0, end = 0; first < listed->len; first = end) {
        while (end < listed->len && items[end].key == items[first].key)
            end++;
        Heading heading = {first, end - first, {0}};
        if (heading.count >= least) {
            heading.mass = weigh(view, &heading);
            g_array_append_val(headings, heading);
        }
    }
    sort_heaviest_first(headings, Heading);
    return headings;
}
