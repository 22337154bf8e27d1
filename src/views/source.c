/* The source around a class or a closure. */
#include "symbols/source.h"
#include "base/text.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/views.h"

enum { PRINTED_CONTEXT = 8, WHOLE_FILE = UINT32_MAX / 4 };

char *source_find(const State *state, const char *root, Object object, uint32_t *line, GError **error)
{
    const Heap *heap = state->heap;
    if (heap_outline(heap, object).target < heap->count)
        object = heap_outline(heap, object).target;
    Symbol symbol = names_symbol(&state->names, heap_class_id(heap, object_behind_scopes(state, object)));
    *line = MAX(symbol.line, 1);
    if (root && *symbol.file)
        return source_locate(root, symbol.file, error);
    error_set(error, *symbol.file ? "give the project's folder with --source-root, or :source-root FOLDER"
                                  : "the dump does not say where this object's source is");
    return NULL;
}

void source_append_excerpt(char **lines, uint32_t line, uint32_t context, GString *out)
{
    size_t count = g_strv_length(lines);
    for (size_t number = line > context ? line - context : 1;
         number <= MIN((size_t)line + 2 * (size_t)context, count); number++) {
        g_auto(GStrv) parts = g_strsplit(lines[number - 1], "\t", -1);
        g_autofree char *untabbed = g_strjoinv("    ", parts);
        g_string_append_printf(out, "%c%5zu  ", number == line ? '>' : ' ', number);
        text_append_safe(out, untabbed, false);
        g_string_append_c(out, '\n');
    }
}

View *source_view(const State *state, const Request *request, Task *task, GError **error)
{
    (void)task;
    uint32_t line;
    g_autofree char *path = source_find(state, request->source_root, request->object, &line, error);
    g_auto(GStrv) lines = path ? source_lines(path, error) : NULL;
    if (!lines)
        return NULL;
    GString *text = g_string_new(NULL);
    source_append_excerpt(lines, line, request->printing ? PRINTED_CONTEXT : WHOLE_FILE, text);
    return document_view(state, request, g_strdup_printf("%s:%u", names_base(path), line),
                         g_string_free(text, false), false);
}
