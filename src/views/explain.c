/* One leak as Markdown, ready for a bug tracker: its pattern and remedy, its chain, and the source. */
#include "analysis/fix.h"
#include "base/markup.h"
#include "base/text.h"
#include "symbols/source.h"
#include "views/common_rows.h"
#include "views/label.h"
#include "views/leak_groups.h"
#include "views/views.h"

enum { EXCERPT_CONTEXT = 4 };

typedef struct {
    const View *view;
    Object object;
    GArray *route;
    Blame blame;
    GString *out, *piece;
} Explanation;

/* Moves the piece into the document, as text. */
static void put_piece(Explanation *explanation, const char *after)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, explanation->piece->str, false);
    markup_append_markdown(explanation->out, safe->str);
    g_string_append(explanation->out, after);
    g_string_truncate(explanation->piece, 0);
}

static GString *start_item(Explanation *explanation, const char *label)
{
    g_string_append_printf(explanation->out, "- **%s:** ", label);
    return explanation->piece;
}

static void put_facts(Explanation *explanation, Object site)
{
    const View *view = explanation->view;
    const State *state = view->state;
    const Chain *chain = findings_chain_of(state->findings, explanation->object);
    const LeakPattern *pattern = pattern_of(state, explanation->route);
    label_object_with_id(view, explanation->object, start_item(explanation, "Object"));
    g_string_append_printf(explanation->piece, ", retaining %s",
                           label_mass(graph_mass(state->graph, explanation->object)).text);
    put_piece(explanation, "\n");
    if (chain) {
        const Cluster *cluster = &state->findings->clusters[chain->cluster];
        g_string_printf(start_item(explanation, "Why it is a leak"), "%s (%s)",
                        findings_text(state->findings, cluster->reason),
                        findings_text(state->findings, cluster->kind));
        put_piece(explanation, "\n");
        g_string_printf(start_item(explanation, "Like it"), "%s on this chain, keeping %s alive",
                        figure_count(chain->count).text, label_mass(chain->mass).text);
        put_piece(explanation, "\n");
        g_string_append_printf(explanation->out, "- **Signature:** `%s`\n",
                               signature_of(findings_text(state->findings, chain->signature)).text);
    }
    g_string_append_printf(explanation->out, "- **Pattern:** %s\n", pattern->name);
    label_holder(view, state->paths, explanation->route, start_item(explanation, "Held by"));
    put_piece(explanation, "\n");
    if (heap_class_of(state->heap, site)->file) {
        label_source(view, heap_class_id(state->heap, site), true, start_item(explanation, "Look at"));
        put_piece(explanation, "\n");
    }
    g_string_append_printf(explanation->out, "\n## Remedy\n\n%s\n", pattern->remedy);
}

static bool put_cuts(Explanation *explanation, Task *task, GError **error)
{
    const State *state = explanation->view->state;
    auto_pages Bitset *target = bitset_new(state->heap->count + 1);
    bitset_add(target, explanation->object);
    g_autoptr(Fix) fix = fix_find(state->findings, &state->names, target, task, error);
    if (fix && fix->cuts->len)
        g_string_append_printf(explanation->out, "\nTo free this object, clear %s:\n\n",
                               fix->cuts->len == 1 ? "this reference" : "all of these references");
    for (size_t i = 0; fix && i < fix->cuts->len; i++) {
        g_string_append(explanation->out, "- ");
        label_cut(explanation->view, fix->cuts->pdata[i], explanation->piece);
        put_piece(explanation, "\n");
    }
    return fix != NULL;
}

static void put_chain(Explanation *explanation)
{
    const View *view = explanation->view;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < explanation->route->len; i++) {
        const Step *step = &g_array_index(explanation->route, Step, i);
        ClassId class = heap_class_id(view->state->heap, step->target);
        GString *line =
            g_string_assign(explanation->piece, blame_covers(explanation->blame, i) ? "* " : "  ");
        label_step_down(view, step, line);
        heap_append_id(view->state->heap, step->target, g_string_append(line, " @"));
        if (heap_class(view->state->heap, class)->file)
            label_source(view, class, false, g_string_append(line, "  "));
        g_string_append(line, bitset_has(view->state->paths->leaked, step->target) ? "  LEAKED" : "");
        text_append_safe(lines, line->str, false);
        g_string_append_c(lines, '\n');
    }
    g_string_truncate(explanation->piece, 0);
    g_string_append(explanation->out,
                    "\n## Chain\n\nFrom the root down; * marks the references to blame.\n\n");
    markup_append_fenced(explanation->out, "text", lines->str);
}

static void put_excerpt(Explanation *explanation, Object object)
{
    const View *view = explanation->view;
    uint32_t line;
    g_autofree char *path = source_find(view->state, view->request.source_root, object, &line, NULL);
    g_auto(GStrv) lines = path ? source_lines(path, NULL) : NULL;
    if (!lines)
        return;
    g_autoptr(GString) excerpt = g_string_new(NULL);
    source_append_excerpt(lines, line, EXCERPT_CONTEXT, excerpt);
    g_string_append(explanation->out, "\n## Source of ");
    label_object(view, object, explanation->piece);
    label_source(view, heap_class_id(view->state->heap, object), true,
                 g_string_append(explanation->piece, ", "));
    put_piece(explanation, "\n\n");
    markup_append_fenced(explanation->out, "text", excerpt->str);
}

View *explain_view(const State *state, const Request *request, Task *task, GError **error)
{
    g_autoptr(GArray) route = route_to(state->paths, request->object, false);
    if (route->len == 0) {
        error_set(error, "nothing holds this object: it is garbage");
        return NULL;
    }
    /* Lends its labels, and its notes: the limits of the dump and the cuts in force. */
    Request printed = *request;
    printed.printing = true;
    g_autoptr(View) seen = view_new(state, &printed, NULL, (Column[]){{CELLS}});
    g_autoptr(GString) out =
        g_string_new(bitset_has(state->paths->leaked, request->object) ? "# Leaked " : "# What holds ");
    g_autoptr(GString) piece = g_string_new(NULL);
    Explanation explanation = {
        seen, request->object, route, blame_route(state->paths, state->findings->tested, route), out, piece};
    Object site = pattern_site(state->paths, route, explanation.blame);
    names_append_title(&state->names, heap_class_id(state->heap, request->object), piece);
    put_piece(&explanation, "\n\n");
    for (size_t i = 0; i < seen->notes->len; i++) {
        g_string_assign(piece, seen->notes->pdata[i]);
        put_piece(&explanation, "\n\n");
    }
    put_facts(&explanation, site);
    if (!put_cuts(&explanation, task, error))
        return NULL;
    put_chain(&explanation);
    put_excerpt(&explanation, site);
    if (site != request->object)
        put_excerpt(&explanation, request->object);
    g_string_append_printf(out, "\n## What the dump cannot tell\n\n%s\n", pattern_of(state, route)->unknown);
    return document_view(state, request, g_strdup("Explanation"), g_string_free(g_steal_pointer(&out), false),
                         true);
}
