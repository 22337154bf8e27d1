/* Asking a reader for one label costs far more than listing a field, so an object's fields are listed once
 * and matched with its references. Only the references left over are asked about one by one. */
#include "formats/snapshot/write_plan.h"

enum {
    WINDOW = 1 << 16,
    LOOKAHEAD = 6,
    RECENT_NAMES = 1024,
    LONGEST_TEXT = 1024,
    MOST_STORES = 4,
    HEADER_REFS = 3
};

#define UNLABELLED (EDGE_REF | EDGE_INVENTED)

/* The references of one holder, as planned edges. */
typedef struct {
    Object holder;
    RefId via; /* from the owner to this holder */
    Span span;
    size_t first;  /* among the part's edges */
    uint32_t next; /* where the next field's reference is expected */
} Run;

/* The label of one of an object's first references, and what that depends on. */
typedef struct {
    uint64_t classes, place;
    uint32_t label;
    uint8_t kind;
} Header;

typedef struct {
    Plan *plan;
    Part *part;
    size_t count, room;
    Field *fields;
    GHashTable *labels; /* name to its label plus one */
    struct {
        const char *name;
        uint32_t label;
    } recent[RECENT_NAMES];
    Header headers[RECENT_NAMES];
} Planner;

static bool is_plain(Ref ref)
{
    return !(ref & (REF_NO_PATH | REF_JOINT));
}

static void find_owners(Plan *plan)
{
    const Heap *heap = plan->heap;
    auto_pages Bitset *storage = bitset_new(heap->count + 1);
    for (Object object = 0; object < heap->count; object++) {
        plan->owner[object] = object;
        if (heap_role(heap, object) == ROLE_STORAGE)
            bitset_add(storage, object);
    }
    auto_pages Bitset *claimed = bitset_new(heap->count + 1);
    for (Object object = 0; object < heap->count; object++) {
        Span span = bitset_has(storage, object) ? (Span){0} : adjacency_span(plan->refs, object);
        size_t stores = 0;
        for (RefId at = span.begin; at < span.end && stores < MOST_STORES; at++) {
            Object target = adjacency_object(plan->refs, plan->refs->items[at]);
            if (bitset_has(storage, target) && is_plain(plan->refs->items[at]) &&
                bitset_claim(claimed, target)) {
                plan->owner[target] = object;
                stores++;
            }
        }
    }
}

static uint32_t label_of_name(Planner *planner, const char *name)
{
    size_t slot = (uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> 32 & (RECENT_NAMES - 1);
    if (planner->recent[slot].name != name) {
        uint32_t label = GPOINTER_TO_UINT(g_hash_table_lookup(planner->labels, name));
        if (!label) {
            g_ptr_array_add(planner->part->names, (void *)name);
            label = planner->part->names->len;
            g_hash_table_insert(planner->labels, (void *)name, GUINT_TO_POINTER(label));
        }
        planner->recent[slot].name = name;
        planner->recent[slot].label = label - 1;
    }
    return planner->recent[slot].label;
}

static Code code_of_value(Value value)
{
    switch (value.kind) {
    case VALUE_OBJECT:
        return value.object;
    case VALUE_NULL:
        return CODE_NULL;
    case VALUE_UNDEFINED:
        return CODE_UNDEFINED;
    case VALUE_BOOLEAN:
        return value.boolean ? CODE_TRUE : CODE_FALSE;
    case VALUE_INTEGER:
        return value.integer > -(1 << 30) && value.integer < 1 << 30 ? code_of_integer((int32_t)value.integer)
                                                                     : CODE_UNKNOWN;
    default:
        return CODE_UNKNOWN;
    }
}

static uint32_t primitive_of_value(Value value)
{
    if (value.kind != VALUE_INTEGER)
        return code_of_value(value) - CODE_ABSENT;
    bool small = value.integer >= LEAST_INTEGER && value.integer < LEAST_INTEGER + PRIMITIVES - CONSTANTS;
    return small ? (uint32_t)(value.integer - LEAST_INTEGER + CONSTANTS) : CODE_UNKNOWN - CODE_ABSENT;
}

static void label_edge(Planner *planner, PlannedEdge *edge, const Link *link, unsigned flags)
{
    edge->kind = (uint8_t)(MIN(link->kind, LINK_INTERNAL) | flags);
    if (link->kind == LINK_ENTRY) {
        edge->label = code_of_value(link->key);
    } else if (link->name) {
        edge->kind |= EDGE_NAMED;
        edge->label = label_of_name(planner, link->name);
    } else {
        edge->label = (uint32_t)MIN((uint64_t)link->index, NO_LABEL);
    }
}

static PlannedEdge *add_edges(Planner *planner, size_t count)
{
    if (planner->count + count > planner->room) {
        planner->room = MAX(planner->count + count, planner->room * 2);
        planner->part->edges = pages_resize(planner->part->edges, planner->room, sizeof(PlannedEdge));
    }
    planner->count += count;
    return planner->part->edges + planner->count - count;
}

static Run start_run(Planner *planner, Object holder, RefId via)
{
    const Adjacency *refs = planner->plan->refs;
    Run run = {holder, via, adjacency_span(refs, holder), planner->count, 0};
    PlannedEdge *edges = add_edges(planner, run.span.end - run.span.begin);
    for (RefId at = run.span.begin; at < run.span.end; at++)
        *edges++ = (PlannedEdge){.target = refs->items[at], .kind = UNLABELLED};
    return run;
}

/* The next unlabelled reference to the target, if it is near. */
static PlannedEdge *match(Planner *planner, Run *runs, size_t run_count, Object target)
{
    for (Run *run = runs + run_count; run-- > runs;) {
        PlannedEdge *edges = planner->part->edges + run->first;
        uint32_t end = MIN(run->next + LOOKAHEAD, run->span.end - run->span.begin);
        for (uint32_t at = run->next; at < end; at++) {
            if ((edges[at].target & (~REF_MARKS | REF_JOINT)) == target && edges[at].kind == UNLABELLED) {
                run->next = at + 1;
                return edges + at;
            }
        }
    }
    return NULL;
}

static void plan_field(Planner *planner, Run *runs, size_t run_count, const Field *field)
{
    const Link *link = &field->link;
    if (link->kind == LINK_ENTRY && link->key.kind == VALUE_OBJECT) {
        PlannedEdge *key = match(planner, runs, run_count, link->key.object);
        if (key)
            *key = (PlannedEdge){NO_LABEL, key->target, LINK_MEMBER | EDGE_REF};
    }
    if (field->value.kind == VALUE_OBJECT) {
        PlannedEdge *edge = match(planner, runs, run_count, field->value.object);
        if (edge)
            label_edge(planner, edge, link, EDGE_REF | EDGE_SHOWN);
    } else if (field->value.kind != VALUE_ABSENT &&
               (link->kind == LINK_PROPERTY || link->kind == LINK_VARIABLE || link->kind == LINK_EXPORT)) {
        PlannedEdge *edge = add_edges(planner, 1);
        edge->target = primitive_of_value(field->value);
        label_edge(planner, edge, link, EDGE_SHOWN);
        if (!atomic_load_explicit(&planner->plan->used[edge->target], memory_order_relaxed))
            planner->plan->used[edge->target] = true;
    }
}

static void plan_fields(Planner *planner, Object owner, Run *runs, size_t run_count)
{
    size_t first = 0, total;
    do {
        total = heap_fields(planner->plan->heap, owner, false, first, WINDOW, planner->fields);
        for (size_t i = 0; i < WINDOW && first + i < total; i++)
            plan_field(planner, runs, run_count, &planner->fields[i]);
        first += WINDOW;
    } while (first < total);
}

static void ask_for_label(Planner *planner, PlannedEdge *edge, const Hop *hop)
{
    Link link = heap_link(planner->plan->heap, hop);
    if (link.kind == LINK_KEYED)
        link.kind = LINK_ENTRY; /* its marks tell it from the table's half */
    /* A part of the VM that no field matched was listed as a primitive, or not at all. */
    bool field = link.kind != LINK_INTERNAL && link.kind != LINK_MEMBER &&
                 heap_role(planner->plan->heap, edge->target & ~REF_MARKS) != ROLE_VM;
    label_edge(planner, edge, &link, field ? EDGE_REF | EDGE_SHOWN : EDGE_REF);
    if (link.kind == LINK_INTERNAL && g_strcmp0(link.name, "hidden class") == 0)
        edge->kind = EDGE_SHAPE | EDGE_NAMED | EDGE_REF;
}

/* Nearly half of all references are an object's first few, to its hidden class and its storage. The runtime's
 * name for one is the same in all objects that agree in their class, their number of references and the
 * target's class. */
static void label_header(Planner *planner, PlannedEdge *edge, const Hop *hop, Span span)
{
    const Heap *heap = planner->plan->heap;
    uint64_t classes =
        (uint64_t)heap_class_id(heap, hop->holder) << 32 | heap_class_id(heap, edge->target & ~REF_MARKS);
    uint64_t place =
        (uint64_t)(span.end - span.begin) << 32 | (edge->target & REF_MARKS) | (hop->last - span.begin);
    size_t slot = (classes * UINT64_C(0x9e3779b97f4a7c15) + place * UINT64_C(0xc2b2ae3d27d4eb4f)) >> 40 &
                  (RECENT_NAMES - 1);
    Header *known = &planner->headers[slot];
    if (known->classes == classes && known->place == place) {
        edge->kind = known->kind;
        edge->label = known->label;
        return;
    }
    ask_for_label(planner, edge, hop);
    if ((edge->kind & EDGE_KINDS) == EDGE_SHAPE ||
        (hop->owner == hop->holder && edge->kind == (LINK_INTERNAL | EDGE_NAMED | EDGE_REF)))
        *known = (Header){classes, place, edge->label, edge->kind};
}

/* Labels what no field matched. Returns whether any of the run's edges is shown. */
static bool finish_run(Planner *planner, Object owner, const Run *run)
{
    PlannedEdge *edge = planner->part->edges + run->first;
    bool shown = false;
    for (RefId at = run->span.begin; at < run->span.end; at++, edge++) {
        Hop hop = {owner, run->holder, run->holder == owner ? at : run->via, at};
        if (edge->kind == UNLABELLED && at - run->span.begin < HEADER_REFS)
            label_header(planner, edge, &hop, run->span);
        else if (edge->kind == UNLABELLED)
            ask_for_label(planner, edge, &hop);
        shown |= (edge->kind & EDGE_SHOWN) != 0;
    }
    return shown;
}

/* Closes the gaps that cut references leave. Returns how many edges remain. */
static uint32_t drop_cuts(PlannedEdge *edges, size_t count)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!(edges[i].kind & EDGE_REF) || !ref_is_cut(edges[i].target))
            edges[kept++] = edges[i];
    return kept;
}

static void plan_owner(Planner *planner, Object owner)
{
    Plan *plan = planner->plan;
    const Heap *heap = plan->heap;
    Role role = heap_role(heap, owner);
    /* The owner's run comes last, so that its primitives can follow it. */
    Run runs[MOST_STORES + 1];
    size_t stores = 0;
    Span span = adjacency_span(plan->refs, owner);
    for (RefId at = span.begin; at < span.end && stores < MOST_STORES; at++) {
        Object target = adjacency_object(plan->refs, plan->refs->items[at]);
        bool fresh = plan->owner[target] == owner && target != owner && is_plain(plan->refs->items[at]);
        for (size_t i = 0; fresh && i < stores; i++)
            fresh = runs[i].holder != target;
        if (fresh)
            runs[stores++] = start_run(planner, target, at);
    }
    Run *own = &runs[stores];
    *own = start_run(planner, owner, NO_REF);
    if (role != ROLE_STRING && role != ROLE_PROXY && role != ROLE_STORAGE)
        plan_fields(planner, owner, runs, stores + 1);
    finish_run(planner, owner, own);
    for (Run *run = runs; run <= own; run++) {
        PlannedEdge *edges = planner->part->edges;
        size_t count = run == own ? planner->count - own->first : run->span.end - run->span.begin;
        if (run != own) {
            PlannedEdge *via = edges + own->first + (run->via - span.begin);
            if (finish_run(planner, owner, run) && (via->kind & EDGE_KINDS) == LINK_INTERNAL)
                via->kind = (via->kind & (EDGE_REF | EDGE_NAMED)) | EDGE_CONTENTS;
        }
        plan->nodes[run->holder].first = (uint32_t)run->first;
        plan->nodes[run->holder].count =
            plan->refs->items == heap->refs.items ? (uint32_t)count : drop_cuts(edges + run->first, count);
    }
}

static void describe(Plan *plan, Part *part, Object object)
{
    const Heap *heap = plan->heap;
    Role role = heap_role(heap, object);
    size_t start = part->texts->len;
    if (role == ROLE_STRING && heap_text(heap, object, LONGEST_TEXT, part->texts)) {
        g_string_truncate(part->texts, start + strlen(part->texts->str + start));
        g_string_append_c(part->texts, '\0');
        part->text_count++;
        bitset_add(plan->with_text, object);
    } else {
        g_string_truncate(part->texts, start);
    }
    if (role == ROLE_ARRAY || role == ROLE_MAP || role == ROLE_SET || role == ROLE_STRING) {
        int64_t length = heap_outline(heap, object).length;
        plan->nodes[object].length = (uint32_t)(CLAMP(length, NO_INDEX, (int64_t)UINT32_MAX - 1) + 1);
    }
    if (heap->reader->hash && role != ROLE_STRING && role != ROLE_STORAGE)
        plan->nodes[object].hash = heap->reader->hash(heap, object);
}

static void plan_range(void *context, size_t begin, size_t end)
{
    Plan *plan = context;
    Part *part = &plan->parts[begin / PLAN_GRAIN];
    g_autofree Field *fields = g_new(Field, WINDOW);
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    Planner planner = {.plan = plan, .part = part, .fields = fields, .labels = labels};
    *part = (Part){.names = g_ptr_array_new(), .texts = g_string_new(NULL)};
    add_edges(&planner, PLAN_GRAIN * 8);
    planner.count = 0;
    for (Object object = (Object)begin; object < end; object++) {
        describe(plan, part, object);
        if (plan->owner[object] == object)
            plan_owner(&planner, object);
    }
}

Plan *plan_new(const Heap *heap, const Adjacency *refs, Task *task)
{
    Plan *plan = g_new0(Plan, 1);
    plan->heap = heap;
    plan->refs = refs;
    plan->owner = pages_new(Object, heap->count + 1);
    plan->owner[heap->count] = heap->count;
    plan->nodes = pages_new(PlannedNode, heap->count);
    plan->with_text = bitset_new(heap->count);
    plan->part_count = (heap->count + PLAN_GRAIN - 1) / PLAN_GRAIN;
    plan->parts = g_new0(Part, plan->part_count);
    task_begin(task, "Labelling references", heap->count);
    find_owners(plan);
    task_for(task, heap->count, PLAN_GRAIN, plan_range, plan);
    return plan;
}

void plan_free(Plan *plan)
{
    for (size_t i = 0; i < plan->part_count && plan->parts[i].names; i++) {
        Part *part = &plan->parts[i];
        pages_free(part->edges);
        g_ptr_array_unref(part->names);
        g_string_free(part->texts, true);
    }
    pages_free(plan->owner);
    pages_free(plan->nodes);
    pages_free(plan->with_text);
    g_free(plan->parts);
    g_free(plan);
}
