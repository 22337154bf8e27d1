/* The indexes in the cache. */
#include "heap/cache.h"
#include "base/text.h"
#include "views/common_rows.h"
#include "views/views.h"

View *cache_view(const Request *request, const char *folder)
{
    static const Column columns[] = {{CELL_SHALLOW, "Size", "bytes"},
                                     {CELL_KIND, "Last used", "last_used"},
                                     {CELL_NAME, "File", "file"},
                                     {CELLS}};
    View *view = view_new(NULL, request, g_strdup("Cache"), columns);
    g_autoptr(GArray) entries = cache_list(folder);
    uint64_t total = 0;
    view->rows = table_new(view);
    view->empty = "The cache is empty.";
    for (size_t i = 0; i < entries->len; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);
        g_autoptr(GDateTime) used = g_date_time_new_from_unix_local(entry->used / G_USEC_PER_SEC);
        g_autofree char *date = used ? g_date_time_format(used, "%F %T") : g_strdup("");
        Row *row = table_add(view->rows);
        row_set(row, CELL_SHALLOW, entry->bytes);
        g_string_assign(row->text[CELL_KIND], date);
        g_string_assign(row->text[CELL_NAME], names_base(entry->path));
        total += entry->bytes;
    }
    view_note(view, "%s in %s", figure_size(total).text, folder);
    return view;
}
