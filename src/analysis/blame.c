#include "analysis/blame.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum { LONGEST_SIGNATURE = 24 };

bool blame_rightly_alive(const Paths *paths, const Bitset *tested, Object object)
{
    const Heap *heap = paths->graph->heap;
    if (object >= heap->count || bitset_has(paths->leaked, object))
        return object >= heap->count;
    /* A class that only its own instances keep alive goes with them, and so does its loader. */
    if (paths_cost(paths, object) >> TIER_SHIFT == TIER_POOR && !bitset_has(tested, object) &&
        (heap_role(heap, object) == ROLE_CLASS || heap_class_of(heap, object)->lasting))
        return false;
    Role role = heap_role(heap, object);
    return role == ROLE_CLASS || role == ROLE_PROTOTYPE || role == ROLE_MODULE || role == ROLE_GLOBAL ||
           role == ROLE_ROOT_GROUP || heap_class_of(heap, object)->lasting || bitset_has(tested, object);
}

Blame blame_route(const Paths *paths, const Bitset *tested, const GArray *route)
{
    Blame blame = {0};
    for (; blame.leak + 1 < route->len; blame.leak++) {
        Object target = g_array_index(route, Step, blame.leak).target;
        if (bitset_has(paths->leaked, target))
            break;
        if (blame_rightly_alive(paths, tested, target))
            blame.first = blame.leak + 1;
    }
    return blame;
}

/* The blamed hops so far, as a node of a tree of them. Equal traces are one node. */
typedef struct {
    uint32_t before; /* a trace, plus one; 0 at the start */
    uint32_t hop;    /* its text */
    uint16_t length;
    uint8_t captures; /* passes a closure, or nothing but a root: the leak's class then tells bugs apart */
    uint8_t complete; /* ends in a leak, and `hop` is the whole signature */
} Trace;

struct Signer {
    const Paths *paths;
    const Bitset *tested;
    Names names;
    Interner *texts, *traces;
    uint32_t *trace_of; /* by object, plus one */
    GArray *waiting;
    GString *text;
};

Signer *signer_new(const Paths *paths, const Bitset *tested, Names names, Interner *texts)
{
    /* Only a name cache changes what things are called; a source map must not change a signature. */
    if (!symbols_have(names.symbols, SYMBOLS_NAME_CACHE))
        names = (Names){.heap = names.heap};
    Signer *signer = g_new(Signer, 1);
    *signer = (Signer){paths,
                       tested,
                       names,
                       texts,
                       interner_new(),
                       pages_new(uint32_t, names.heap->count + 1),
                       g_array_new(false, false, sizeof(Step)),
                       g_string_new(NULL)};
    signer->trace_of[names.heap->count] = interner_add(signer->traces, &(Trace){0}, sizeof(Trace), 0) + 1;
    return signer;
}

void signer_free(Signer *signer)
{
    interner_free(signer->traces);
    pages_free(signer->trace_of);
    g_array_unref(signer->waiting);
    g_string_free(signer->text, true);
    g_free(signer);
}

static Trace trace_at(const Signer *signer, uint32_t trace)
{
    return *(const Trace *)(const void *)(signer->traces->bytes + trace - 1);
}

void blame_append_field(GString *out, const char *name)
{
    for (; *name; name++)
        if (!g_ascii_isdigit(*name))
            g_string_append_c(out, *name);
}

static void append_file(GString *out, const char *file)
{
    const char *extension = strrchr(names_base(file), '.');
    g_string_append_len(out, file, extension ? extension - file : -1);
}

static void append_class(const Signer *signer, Object object)
{
    ClassId class = heap_class_id(signer->names.heap, object);
    const char *file = names_symbol(&signer->names, class).file;
    if (*file && heap_class(signer->names.heap, class)->origin == ORIGIN_APP) {
        append_file(signer->text, file);
        g_string_append_c(signer->text, '#');
    }
    names_append_title(&signer->names, class, signer->text);
}

/* Writes a hop's part of a signature, which may be nothing. Tells whether it passes through a closure. */
static bool describe_hop(Signer *signer, const Step *step, bool first)
{
    const Heap *heap = signer->names.heap;
    GString *text = g_string_truncate(signer->text, 0);
    Object owner = step->hop.owner;
    Link link = heap_link(heap, &step->hop);
    Role role = heap_role(heap, owner);
    if (link.kind == LINK_ROOT) {
        g_string_append(text, "root ");
        blame_append_field(text, link.name ? link.name : "");
        return bitset_has(signer->paths->leaked, step->target);
    }
    /* Any of a file's top-level functions and classes may be the way into its scope. */
    if (link.kind == LINK_SCOPE && first && role != ROLE_SCOPE) {
        g_string_append(text, "scope of ");
        append_file(text, names_symbol(&signer->names, heap_class_id(heap, owner)).file);
        return false;
    }
    if (role != ROLE_SCOPE && role != ROLE_PROXY)
        append_class(signer, owner);
    if (link.name && (link.kind == LINK_PROPERTY || link.kind == LINK_VARIABLE)) {
        g_string_append_c(text, '.');
        blame_append_field(text, symbols_property(signer->names.symbols, link.name));
    }
    return role == ROLE_FUNCTION || role == ROLE_BOUND;
}

static bool has_hop(const Signer *signer, uint32_t trace, uint32_t hop)
{
    for (; trace; trace = trace_at(signer, trace).before)
        if (trace_at(signer, trace).length && trace_at(signer, trace).hop == hop)
            return true;
    return false;
}

static uint32_t add_trace(Signer *signer, Trace trace)
{
    return interner_add(signer->traces, &trace, sizeof trace, 0) + 1;
}

static uint32_t complete(Signer *signer, uint32_t trace, Object leak)
{
    GString *text = g_string_truncate(signer->text, 0);
    if (trace_at(signer, trace).captures)
        append_class(signer, leak);
    for (Trace at = trace_at(signer, trace); at.length; at = trace_at(signer, at.before)) {
        g_string_prepend(text, text->len ? " > " : "");
        g_string_prepend(text, (const char *)signer->texts->bytes + at.hop);
    }
    return add_trace(signer,
                     (Trace){.hop = interner_add(signer->texts, text->str, text->len, 1), .complete = true});
}

static bool is_top_level_function(const Signer *signer, const Step *step)
{
    const Heap *heap = signer->names.heap;
    Role holder = heap_role(heap, step->hop.owner);
    return heap_role(heap, step->target) == ROLE_FUNCTION &&
           (holder == ROLE_MODULE || holder == ROLE_PROTOTYPE);
}

static uint32_t extend(Signer *signer, uint32_t from, const Step *step)
{
    Trace trace = trace_at(signer, from);
    if (trace.complete)
        return from;
    if (blame_rightly_alive(signer->paths, signer->tested, step->target) ||
        is_top_level_function(signer, step))
        return add_trace(signer, (Trace){0});
    bool captures = describe_hop(signer, step, trace.length == 0);
    uint32_t hop = interner_add(signer->texts, signer->text->str, signer->text->len, 1);
    /* A hop counts once, so the length of a list changes nothing. */
    if (signer->text->len && trace.length < LONGEST_SIGNATURE && !has_hop(signer, from, hop))
        from = add_trace(signer, (Trace){from, hop, trace.length + 1, trace.captures || captures, false});
    return bitset_has(signer->paths->leaked, step->target) ? complete(signer, from, step->target) : from;
}

/* Within a run of one class, the links are passed over without being looked at. */
static bool continues_run(const Signer *signer, Object object)
{
    const Heap *heap = signer->names.heap;
    Object parent = paths_parent(signer->paths, object);
    return parent < heap->count && heap_class_id(heap, parent) == heap_class_id(heap, object) &&
           heap_role(heap, object) == ROLE_INSTANCE && heap_class_of(heap, object)->origin != ORIGIN_VM &&
           !bitset_has(signer->paths->leaked, object) && !bitset_has(signer->tested, object) &&
           !blame_rightly_alive(signer->paths, signer->tested, parent);
}

uint32_t signer_sign(Signer *signer, Object leak, bool *held_by_leak)
{
    GArray *waiting = g_array_set_size(signer->waiting, 0);
    for (Object at = leak; !signer->trace_of[at] && waiting->len <= signer->names.heap->count;) {
        Step step = {.hop = {.owner = paths_parent(signer->paths, at), .last = NO_REF}, .target = at};
        if (!continues_run(signer, at))
            step = route_step(signer->paths, at, false);
        g_array_append_val(waiting, step);
        at = step.hop.owner;
    }
    for (size_t i = waiting->len; i-- > 0;) {
        const Step *step = &g_array_index(waiting, Step, i);
        uint32_t from = signer->trace_of[step->hop.owner];
        signer->trace_of[step->target] = step->hop.last == NO_REF ? from : extend(signer, from, step);
    }
    *held_by_leak =
        trace_at(signer, signer->trace_of[route_step(signer->paths, leak, false).hop.owner]).complete;
    return trace_at(signer, signer->trace_of[leak]).hop;
}

Signature signature_of(const char *text)
{
    Signature signature;
    snprintf(signature.text, sizeof signature.text, "%016" PRIx64, (uint64_t)XXH3_64bits(text, strlen(text)));
    return signature;
}
