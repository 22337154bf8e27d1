#include "views/label.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { KEYS_SHOWN = 3, TEXT_SHOWN = 120, MOST_SCOPES = 8 };

/* Of a long expression, so many hops are shown at either end. */
enum { FIRST_HOPS = 8, LAST_HOPS = 4 };

static const char *property_name(const View *view, const char *name)
{
    return symbols_property(view->state->names.symbols, name);
}

/* The first names among an object's fields of one kind. */
static void append_keys(const View *view, Object object, LinkKind kind, GString *out)
{
    Field fields[KEYS_SHOWN + 1];
    size_t count = heap_fields(view->state->heap, object, false, 0, G_N_ELEMENTS(fields), fields), shown = 0;
    bool more = false;
    g_string_append_c(out, '{');
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(fields)); i++) {
        if (fields[i].link.kind == kind && fields[i].link.name && shown < KEYS_SHOWN)
            g_string_append(g_string_append(out, shown++ ? ", " : ""),
                            property_name(view, fields[i].link.name));
        else
            more |= fields[i].link.kind == kind || fields[i].link.kind == LINK_ELEMENT;
    }
    g_string_append(out, !more ? "}" : shown ? ", …}" : "…}");
}

static bool append_text(const View *view, Object string, GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!view->request.strings || !heap_text(view->state->heap, string, TEXT_SHOWN, text))
        return false;
    size_t length = MIN(text->len, TEXT_SHOWN);
    while (length > 0 && (text->str[length] & 0xc0) == 0x80)
        length--;
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++)
        g_string_append_len(out, text->str[i] ? &text->str[i] : "\\0", text->str[i] ? 1 : 2);
    g_string_append(out, length < text->len ? "…\"" : "\"");
    return true;
}

Object object_behind_scopes(const State *state, Object object)
{
    for (size_t i = 0; i < MOST_SCOPES && heap_role(state->heap, object) == ROLE_SCOPE; i++)
        object = MIN(paths_parent(state->paths, object), state->heap->count);
    return object;
}

static void append_scope(const View *view, Object scope, GString *out)
{
    const State *state = view->state;
    Object owner = object_behind_scopes(state, scope);
    Role role = heap_role(state->heap, owner);
    const char *file = names_symbol(&state->names, heap_class_id(state->heap, owner)).file;
    g_string_append(out, "scope");
    if (*file && (role == ROLE_FUNCTION || role == ROLE_CLASS))
        g_string_append(g_string_append(out, " of "), names_base(file));
}

/* Nothing, unless the dump names some. */
static void append_exports(const View *view, Object module, GString *out)
{
    size_t before = out->len;
    append_keys(view, module, LINK_EXPORT, g_string_append_c(out, ' '));
    if (g_str_equal(out->str + before, " {}") || g_str_equal(out->str + before, " {…}"))
        g_string_truncate(out, before);
}

static void label_plainly(const View *view, Object object, GString *out)
{
    const Heap *heap = view->state->heap;
    Role role = heap_role(heap, object);
    if (role == ROLE_STRING && append_text(view, object, out))
        return;
    if (role == ROLE_SCOPE) {
        append_scope(view, object, out);
    } else if (role == ROLE_PLAIN && heap_has(heap, HAS_FIELD_NAMES)) {
        append_keys(view, object, LINK_PROPERTY, out);
    } else {
        names_append_title(&view->state->names, heap_class_id(heap, object), out);
        int64_t length = heap_outline(heap, object).length;
        if (length != NO_INDEX)
            g_string_append_printf(out, g_str_has_suffix(out->str, ")") ? " [%" PRId64 "]" : "(%" PRId64 ")",
                                   length);
    }
    if (role == ROLE_MODULE)
        append_exports(view, object, out);
}

void label_object(const View *view, Object object, GString *out)
{
    const Heap *heap = view->state->heap;
    Role role = heap_role(heap, object);
    Object target = role == ROLE_PROXY || role == ROLE_BOUND ? heap_outline(heap, object).target : NO_OBJECT;
    if (target < heap->count)
        g_string_append(out, role == ROLE_PROXY ? "Proxy of " : "bound ");
    label_plainly(view, target < heap->count ? target : object, out);
}

void label_object_with_id(const View *view, Object object, GString *out)
{
    label_object(view, object, out);
    if (object < view->state->heap->count)
        heap_append_id(view->state->heap, object, g_string_append(out, " @"));
}

void view_title_by_object(View *view, const char *words)
{
    GString *title = g_string_new(words);
    label_object_with_id(view, view->request.object, title);
    view->title = g_string_free(title, false);
}

void label_counted(const View *view, ClassId class, uint64_t count, GString *out)
{
    names_append_title(&view->state->names, class, out);
    g_string_append_printf(out, " × %s", figure_count(count).text);
}

void label_value(const View *view, Value value, GString *out)
{
    static const char *const words[] = {[VALUE_ABSENT] = "(empty)",
                                        [VALUE_UNKNOWN] = "(not in the dump)",
                                        [VALUE_NULL] = "null",
                                        [VALUE_UNDEFINED] = "undefined"};
    if (value.kind == VALUE_OBJECT)
        label_object(view, value.object, out);
    else if (value.kind == VALUE_REAL)
        text_append_real(out, value.real);
    else if (value.kind == VALUE_INTEGER)
        g_string_append_printf(out, "%" PRId64, value.integer);
    else
        g_string_append(out,
                        value.kind == VALUE_BOOLEAN ? (value.boolean ? "true" : "false") : words[value.kind]);
}

static void append_bracketed(GString *out, const char *word, int64_t index)
{
    g_string_append(g_string_append_c(out, '['), word);
    if (index != NO_INDEX)
        g_string_append_printf(out, "%s%" PRId64, *word ? " " : "", index);
    g_string_append(out, *word || index != NO_INDEX ? "]" : "*]");
}

void label_link(const View *view, Link link, GString *out)
{
    static const char *const words[] = {[LINK_PROPERTY] = "property",     [LINK_ELEMENT] = "",
                                        [LINK_MEMBER] = "member",         [LINK_ENTRY] = "",
                                        [LINK_REACTION] = "reaction",     [LINK_EXPORT] = "export",
                                        [LINK_VARIABLE] = "variable",     [LINK_SCOPE] = "scope",
                                        [LINK_TARGET] = "target",         [LINK_PROTOTYPE] = "prototype",
                                        [LINK_INTERNAL] = "slot",         [LINK_ROOT] = "root",
                                        [LINK_KEYED] = "weak table value"};
    /* A key is the user's data, unless it is an object that is no string. */
    bool key_is_public =
        link.key.kind == VALUE_OBJECT && heap_role(view->state->heap, link.key.object) != ROLE_STRING;
    if (link.kind == LINK_ENTRY && link.key.kind > VALUE_UNKNOWN &&
        (view->request.strings || key_is_public)) {
        label_value(view, link.key, g_string_append_c(out, '['));
        g_string_append_c(out, ']');
    } else if (link.name &&
               (link.kind == LINK_PROPERTY || link.kind == LINK_EXPORT || link.kind == LINK_VARIABLE)) {
        g_string_append(g_string_append_c(out, '.'), property_name(view, link.name));
    } else if (link.kind == LINK_ROOT) {
        g_string_append(g_string_append(out, "root: "), link.name ? link.name : "");
    } else {
        append_bracketed(out, link.name ? link.name : words[link.kind], link.index);
    }
}

void label_link_bare(const View *view, Link link, GString *out)
{
    size_t start = out->len;
    label_link(view, link, out);
    if (out->str[start] == '.')
        g_string_erase(out, (gssize)start, 1);
}

static void append_root_detail(const Heap *heap, const Step *step, GString *out)
{
    const char *detail =
        step->hop.holder == heap->count ? heap_name(heap, heap_root(heap, step->hop.last)->detail) : "";
    if (*detail)
        g_string_append_printf(out, " (%s)", detail);
}

void label_step_down(const View *view, const Step *step, GString *out)
{
    if (step->skipped)
        g_string_append_printf(out, "… %s more, then ", figure_count(step->skipped).text);
    label_link(view, heap_link(view->state->heap, &step->hop), out);
    append_root_detail(view->state->heap, step, out);
    label_object(view, step->target, g_string_append(out, " → "));
}

/* The words that go before a link's owner. */
static void append_relation(const View *view, Link link, Object owner, GString *out)
{
    const Heap *heap = view->state->heap;
    if (link.kind == LINK_VARIABLE || link.kind == LINK_EXPORT) {
        g_string_append(out, link.kind == LINK_VARIABLE ? "captured" : "exported");
        if (link.name)
            g_string_append_printf(out, " as %s", property_name(view, link.name));
        g_string_append(out, " by ");
    } else if (link.kind == LINK_MEMBER) {
        g_string_append(out, heap_role(heap, owner) == ROLE_MAP ? "key of " : "member of ");
    } else if (link.kind == LINK_KEYED) {
        g_string_append(out, "weak table value for the key ");
    } else if (link.kind != LINK_SCOPE) {
        label_link(view, link, out);
        g_string_append(out, owner < heap->count ? " of " : "");
    }
}

void label_step_up(const View *view, const Step *step, GString *out)
{
    const Heap *heap = view->state->heap;
    append_relation(view, heap_link(heap, &step->hop), step->hop.owner, out);
    append_root_detail(heap, step, out);
    if (step->hop.owner < heap->count)
        label_object(view, step->hop.owner, out);
}

void label_source(const View *view, ClassId class, bool whole, GString *out)
{
    Symbol symbol = names_symbol(&view->state->names, class);
    g_string_append(out, whole ? symbol.file : names_base(symbol.file));
    if (*symbol.file && symbol.line)
        g_string_append_printf(out, ":%u", symbol.line);
}

static void append_in_file(const View *view, const char *what, Object object, bool line, GString *out)
{
    Symbol symbol = names_symbol(&view->state->names, heap_class_id(view->state->heap, object));
    g_string_append(out, what);
    if (*symbol.file)
        g_string_append(g_string_append(out, " in "), names_base(symbol.file));
    if (*symbol.file && symbol.line && line)
        g_string_append_printf(out, ":%u", symbol.line);
}

/* The start of an expression: the name that the program would have for the first holder. */
static void append_origin(const View *view, const Paths *paths, const Step *step, GString *out)
{
    const Heap *heap = view->state->heap;
    Object owner = step->hop.owner;
    Link link = heap_link(heap, &step->hop);
    if (link.kind == LINK_ROOT)
        g_string_append(out, link.name ? link.name : "root");
    else if (link.kind == LINK_SCOPE)
        append_in_file(view, "variable", owner, false, out);
    else if (link.kind == LINK_EXPORT && !link.name)
        g_string_append_printf(out, "export of %s",
                               names_symbol(&view->state->names, heap_class_id(heap, owner)).name);
    else
        g_string_append(g_string_append(out, bitset_has(paths->leaked, owner) ? "leaked " : ""),
                        names_symbol(&view->state->names, heap_class_id(heap, owner)).name);
}

/* Continues an expression by one hop: a field or [*] where the program could write one, else a new part. */
static void append_access(const View *view, const Step *step, bool last, GString *out)
{
    const Heap *heap = view->state->heap;
    Link link = heap_link(heap, &step->hop);
    Role above = heap_role(heap, step->hop.owner), role = heap_role(heap, step->target);
    if (step->skipped)
        g_string_append(out, " … ");
    /* A closure is named by a phrase, which a variable's name must not run into. */
    if (link.name && link.kind == LINK_VARIABLE && (above == ROLE_SCOPE || above == ROLE_FUNCTION))
        g_string_append(g_string_append(out, g_str_has_suffix(out->str, " ") ? "" : " › "),
                        property_name(view, link.name));
    else if (link.kind == LINK_PROPERTY ||
             (link.name && (link.kind == LINK_EXPORT || link.kind == LINK_VARIABLE)))
        label_link(view, link, out);
    else if (link.kind >= LINK_ELEMENT && link.kind <= LINK_ENTRY)
        g_string_append(out, "[*]");
    else if (link.kind == LINK_REACTION)
        g_string_append(out, ".then");
    if (last)
        return;
    if (role == ROLE_FUNCTION)
        append_in_file(view, " › closure", step->target, true, out);
    else if (role == ROLE_BOUND || link.kind == LINK_ROOT ||
             (link.kind == LINK_EXPORT && !link.name && role != ROLE_ARRAY))
        label_object(view, step->target, g_string_append(out, " › "));
}

void label_holder(const View *view, const Paths *paths, const GArray *route, GString *out)
{
    if (route->len == 0)
        return;
    size_t first = route->len - 1;
    for (; first > 0; first--) {
        Object owner = g_array_index(route, Step, first - 1).target;
        if (bitset_has(paths->leaked, owner) ||
            blame_rightly_alive(paths, view->state->findings->tested, owner))
            break;
    }
    append_origin(view, paths, &g_array_index(route, Step, first), out);
    if (heap_link(view->state->heap, &g_array_index(route, Step, first).hop).kind == LINK_SCOPE &&
        route->len - first > 2)
        g_string_append(out, " › ");
    for (size_t i = first; i < route->len; i++) {
        if (i - first == FIRST_HOPS && route->len - i > LAST_HOPS) {
            g_string_append(out, " … ");
            i = route->len - LAST_HOPS;
        }
        append_access(view, &g_array_index(route, Step, i), i + 1 == route->len, out);
    }
}

void label_cut_holder(const View *view, const Cut *cut, GString *out)
{
    const State *state = view->state;
    Role role = heap_role(state->heap, cut->holder);
    bool named_by_holder =
        !cut->all && (role == ROLE_PLAIN || role == ROLE_PROMISE || (role >= ROLE_ARRAY && role <= ROLE_SET));
    g_autoptr(GArray) route =
        route_to(&state->uncut->paths, named_by_holder ? cut->holder : NO_OBJECT, false);
    if (cut->holder == state->heap->count)
        g_string_append(out, "root");
    else if (route->len)
        label_holder(view, &state->uncut->paths, route, out);
    else
        g_string_append(out, names_symbol(&state->names, heap_class_id(state->heap, cut->holder)).name);
}

void label_cut(const View *view, const Cut *cut, GString *out)
{
    if (cut->holder != view->state->heap->count) {
        label_cut_holder(view, cut, g_string_append(out, cut->all ? "every " : ""));
        g_string_append(g_string_append(out, strchr(".[", cut->via[0]) ? "" : " "), cut->via);
        return;
    }
    g_string_append_printf(out, "%s on ", cut->via);
    if (heap_role(view->state->heap, cut->target) == ROLE_FUNCTION) {
        g_autoptr(GString) title = g_string_new(NULL);
        label_object(view, cut->target, title);
        append_in_file(view, title->str, cut->target, true, out);
    } else {
        label_object(view, cut->target, out);
    }
}

MassLabel label_mass(Mass mass)
{
    MassLabel label;
    snprintf(label.text, sizeof label.text, "%s%s%s%s", figure_size(mass.bytes).text,
             mass.native ? " + " : "", mass.native ? figure_size(mass.native).text : "",
             mass.native ? " native" : "");
    return label;
}

MassLabel label_share(const State *state, Mass mass)
{
    MassLabel label;
    double share = (double)mass_weight(mass) / (double)MAX(mass_weight(state->graph->reachable), 1);
    int percent = (int)(100 * MIN(share, 1));
    snprintf(label.text, sizeof label.text, "%s%d%%", percent ? "" : "<", MAX(percent, 1));
    return label;
}
