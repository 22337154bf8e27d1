/* Says what each edge means, and marks those that DevTools leaves out of its dominators. */
#include "formats/snapshot/storage.h"
#include "formats/snapshot/v8.h"

enum { TABLE_HEADER = 3 };

typedef struct {
    const V8 *v8;
    const Load *load;
    const Class *classes;
    _Atomic uint8_t *held; /* by node: an edge that counts for dominators leads to it */
} Rewriting;

static Role role_of(const Rewriting *job, Object object)
{
    return job->classes[job->load->builder->class_ids[object]].role;
}

/* Handles, the stack and the debugger must not take over the page's objects. */
static Ref marks_between(const V8 *v8, Node holder, Node target)
{
    return bitset_has(v8->page_owned, target) && !bitset_has(v8->page_owned, holder) ? REF_NO_DOMINATOR : 0;
}

static void note_held(const Rewriting *job, Node holder, Node target, Ref marks)
{
    if (!(marks & REF_NO_DOMINATOR) && holder != target &&
        !atomic_load_explicit(&job->held[target], memory_order_relaxed))
        atomic_store_explicit(&job->held[target], 1, memory_order_relaxed);
}

/* An entry is two edges to its value, from the key and from the table. The table's follows its weak edges to
 * the key and the value, which are rewritten already. False if the key cannot be found. */
static bool rewrite_entry(const Rewriting *job, Object holder, RefId edge)
{
    const Load *load = job->load;
    const Edges *edges = &load->edges;
    uint32_t name = edges->label[edge];
    Node value = edge_node(load, edge);
    if (weak_entry_id(&load->document.strings, name, false) != load->ids[load->nodes[holder]]) {
        edges->kind[edge] = EDGE_INVENTED;
        return true;
    }
    uint64_t key_id = weak_entry_id(&load->document.strings, name, true);
    RefId before = MIN(edge - object_edges(load, holder).begin, 2);
    for (RefId at = edge - before; at < edge; at++) {
        Code key = edge_code(edges, at);
        if (!(edges->kind[at] & EDGE_REF) || load->ids[load->nodes[key]] != key_id)
            continue;
        Ref marks = marks_between(job->v8, load->nodes[key], value);
        builder_add_entry(load->builder, holder, key, load->codes[value], marks);
        note_held(job, load->nodes[key], value, marks);
        edge_relabel(edges, at, LINK_MEMBER, NO_LABEL);
        if (at + 1 < edge && edge_code(edges, at + 1) == load->codes[value])
            edges->kind[at + 1] = EDGE_INVENTED;
        edge_rewrite(load, edge, LINK_ENTRY | EDGE_SHOWN, key, 0);
        edge_release(edges, edge);
        return true;
    }
    return false;
}

/* The kind of an edge of the type `internal`. May change the label. */
static unsigned internal_kind(const Load *load, Role role, Word word, Node target, uint32_t *label)
{
    bool function = role == ROLE_FUNCTION || role == ROLE_CLASS;
    switch (word) {
    case V8_MAP:
        return EDGE_SHAPE;
    case V8_PROPERTIES:
    case V8_ELEMENTS:
        return (role == ROLE_VM || role == ROLE_STORAGE ? LINK_INTERNAL : EDGE_STORE) | EDGE_NAMED;
    case V8_TABLE:
        return (role == ROLE_MAP || role == ROLE_SET ? EDGE_CONTENTS : LINK_INTERNAL) | EDGE_NAMED;
    case V8_CONTEXT:
    case V8_PREVIOUS:
        if (word == V8_CONTEXT ? !function : role != ROLE_SCOPE)
            break;
        *label = NO_LABEL;
        return load->types[target] == NODE_OBJECT ? LINK_SCOPE | EDGE_SHOWN : LINK_SCOPE;
    case V8_BOUND_TARGET:
    case V8_BOUND_THIS:
    case V8_BOUND_ARGUMENTS:
        *label = said(load, word == V8_BOUND_TARGET ? SAID_BOUND_TARGET
                            : word == V8_BOUND_THIS ? SAID_BOUND_THIS
                                                    : SAID_BOUND_ARGUMENTS);
        return LINK_TARGET | EDGE_NAMED | EDGE_SHOWN;
    case V8_REACTIONS:
        if (!node_is_named(load, target, "system / PromiseReaction"))
            return LINK_INTERNAL | EDGE_NAMED | EDGE_SHOWN;
        *label = NO_LABEL;
        return LINK_REACTION | EDGE_SHOWN;
    case V8_FIRST:
    case V8_SECOND:
    case V8_BUFFER:
        return LINK_INTERNAL | EDGE_NAMED | EDGE_SHOWN;
    default:
        break;
    }
    return LINK_INTERNAL | EDGE_NAMED;
}

static bool explains_little(const Load *load, Node node, Role role)
{
    static const char *const passing[] = {"(Stack roots)", "(Handle scope)", "(Relocatable)", "(Debugger)",
                                          "(Compilation cache)"};
    for (size_t i = 0; i < G_N_ELEMENTS(passing) && role == ROLE_ROOT_GROUP; i++)
        if (node_is_named(load, node, passing[i]))
            return true;
    return load->types[node] == NODE_CODE || load->types[node] == NODE_SHAPE;
}

static void rewrite_object(const Rewriting *job, Object object)
{
    const Load *load = job->load;
    Node node = load->nodes[object];
    Role role = role_of(job, object);
    Ref poor = explains_little(load, node, role) ? REF_POOR : 0;
    bool scripted = load->types[node] == NODE_OBJECT || load->types[node] == NODE_CLOSURE;
    bool lacks_target = role == ROLE_PROXY;
    Span span = node_edges(load, node);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        EdgeType type = edge_type(load, edge);
        Word word = edge_word(load, edge);
        Node target = edge_node(load, edge);
        uint32_t label = load->edges.label[edge];
        Ref marks = type == BY_WEAK ? REF_WEAK : poor | marks_between(job->v8, node, target);
        unsigned kind = LINK_INTERNAL | EDGE_NAMED;
        if (word == V8_WEAK_ENTRY && type == BY_INTERNAL && rewrite_entry(job, object, edge))
            continue;
        if (type == BY_PROPERTY && word == WORD_PROTO) {
            kind = LINK_PROTOTYPE;
            label = NO_LABEL;
        } else if (type == BY_PROPERTY || type == BY_CONTEXT) {
            kind = (type == BY_PROPERTY ? LINK_PROPERTY : LINK_VARIABLE) | EDGE_NAMED | EDGE_SHOWN;
        } else if (type == BY_ELEMENT) {
            kind = (scripted ? LINK_ELEMENT : LINK_INTERNAL) | EDGE_SHOWN;
            if (role == ROLE_ARRAY)
                load->details[object] = MAX(load->details[object], label + 2);
        } else if (lacks_target && word != V8_MAP && load->types[target] != NODE_ARRAY) {
            kind = LINK_TARGET | EDGE_NAMED | EDGE_SHOWN;
            label = said(load, SAID_TARGET);
            lacks_target = false;
        } else if (word & WORD_NUMBER) {
            kind = LINK_INTERNAL;
            label = word & ~WORD_NUMBER;
        } else if (type == BY_INTERNAL) {
            kind = internal_kind(load, role, word, target, &label);
        } else if (scripted) {
            kind |= EDGE_SHOWN;
        }
        if (role == ROLE_STRING && load->types[target] == NODE_CONCATENATED &&
            !bitset_has(job->v8->shared, target) && type != BY_WEAK && target != job->v8->root)
            load->details[load->codes[target]] = INNER_ROPE;
        marks |= type == BY_SHORTCUT ? REF_NO_DOMINATOR : 0;
        note_held(job, node, target, marks);
        edge_rewrite(load, edge, kind, label, marks);
        /* A bound function's shortcuts repeat what its arguments hold. */
        if (type == BY_SHORTCUT && role == ROLE_BOUND)
            edge_release(&load->edges, edge);
        if ((kind & EDGE_KINDS) == EDGE_STORE || (kind & EDGE_KINDS) == EDGE_CONTENTS)
            storage_claim(load, object, edge);
    }
}

/* Asks early for what the edges of later objects will need. */
static void rewrite_range(void *context, size_t begin, size_t end)
{
    enum { AHEAD = 24 };
    const Rewriting *job = context;
    const Load *load = job->load;
    RefId asked = object_edges(load, (Object)begin).begin, last = object_edges(load, (Object)end - 1).end;
    for (Object object = (Object)begin; object < end; object++) {
        Span span = object_edges(load, object);
        for (asked = MAX(asked, span.end); asked < last && asked - span.end < AHEAD; asked++) {
            Node target = edge_node(load, asked);
            __builtin_prefetch(&load->codes[target]);
            __builtin_prefetch(&job->held[target]);
        }
        rewrite_object(job, object);
    }
}

/* DevTools counts both edges. With one holder of the storage, the owner's alone gives the same dominators. */
static void keep_own(const Load *load, RefId own, RefId slot)
{
    (void)own;
    edge_release(&load->edges, slot);
}

static void keep_both(const Load *load, RefId own, RefId slot)
{
    edge_copy_label(&load->edges, own, slot);
}

/* The global object's dictionary holds a cell for each variable, and the cell holds the name. */
static void label_cells(const Rewriting *job, Span slots)
{
    const Load *load = job->load;
    for (RefId slot = slots.begin; slot < slots.end; slot++) {
        Code cell = edge_code(&load->edges, slot);
        if (!edge_is_slot(&load->edges, slot) || !code_is_object(cell) ||
            !node_is_named(load, load->nodes[cell], "system / PropertyCell"))
            continue;
        Span span = object_edges(load, cell);
        for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge)) {
            Code name = edge_code(&load->edges, edge);
            if (edge_is_slot(&load->edges, edge) && code_is_object(name) &&
                load->types[load->nodes[name]] == NODE_STRING)
                edge_relabel(&load->edges, slot, LINK_PROPERTY | EDGE_NAMED, load->names[load->nodes[name]]);
        }
    }
}

/* An ordered table has a header, its buckets, and room for two entries for each bucket. Its slots have 8
 * bytes, or 4 where pointers are compressed; only one of the two fits the size. */
static Table ordered_table(uint64_t size, bool map)
{
    uint32_t stride = map ? 3 : 2;
    for (uint64_t width = 8; width >= 4; width /= 2) {
        uint64_t slots = size / width - 2 - TABLE_HEADER, buckets = slots / (1 + 2 * stride);
        if (size / width > 2 + TABLE_HEADER && slots % (1 + 2 * stride) == 0 &&
            (buckets & (buckets - 1)) == 0)
            return (Table){(uint32_t)(TABLE_HEADER + buckets), stride, map};
    }
    return (Table){.map = map};
}

static bool is_hole(const Rewriting *job, Object object)
{
    const Keyed *literals = (const Keyed *)(void *)job->load->literals->data;
    const Keyed *literal =
        role_of(job, object) == ROLE_VM ? keyed_find(literals, job->load->literals->len, object) : NULL;
    return literal && literal->item == CODE_ABSENT;
}

static void fold_table(const Rewriting *job, Object owner, Object storage)
{
    const Load *load = job->load;
    const Edges *edges = &load->edges;
    Span slots = object_edges(load, storage);
    uint32_t count = 0;
    bool weak = false;
    for (RefId edge = slots.begin; edge < slots.end; edge++) {
        count += edge_kind(edges, edge) == LINK_ENTRY;
        if (!(edges->kind[edge] & EDGE_REF))
            continue;
        weak |= !ref_keeps_alive(edges->target[edge]);
        /* Deleted entries hold the hole. */
        if (is_hole(job, edge_code(edges, edge)))
            edge_relabel(edges, edge, LINK_INTERNAL | EDGE_NAMED, said(load, SAID_NOTHING));
    }
    bool map = role_of(job, owner) == ROLE_MAP;
    if (!(weak && map))
        count += storage_label_table(
            load, slots, weak ? (Table){0} : ordered_table(load->sizes[load->nodes[storage]], map));
    /* Small integers have no nodes, so a table that shows nothing need not be empty. */
    load->details[owner] = count ? count + 1 : 0;
}

static void fold_storage(const Rewriting *job, Object owner)
{
    const Load *load = job->load;
    Span own = role_of(job, owner) == ROLE_STORAGE ? (Span){0} : object_edges(load, owner);
    for (RefId edge = own.begin; edge < own.end; edge = next_landmark(own, edge)) {
        unsigned kind = edge_kind(&load->edges, edge);
        Object storage =
            kind == EDGE_STORE || kind == EDGE_CONTENTS ? storage_won(load, owner, edge) : NO_OBJECT;
        if (storage == NO_OBJECT)
            continue;
        if (kind == EDGE_CONTENTS) {
            fold_table(job, owner, storage);
            continue;
        }
        Span slots = object_edges(load, storage);
        LinkKind twins =
            string_word(load, load->edges.label[edge]) == V8_ELEMENTS ? LINK_ELEMENT : LINK_PROPERTY;
        storage_pair_twins(load, own, twins, slots,
                           bitset_has(job->v8->shared, load->nodes[storage]) ? keep_both : keep_own);
        if (role_of(job, owner) == ROLE_GLOBAL)
            label_cells(job, slots);
    }
}

LOAD_RANGE_FUNCTION(fold_range, Rewriting, fold_storage)

static void add_roots(const Rewriting *job)
{
    const Load *load = job->load;
    Builder *builder = load->builder;
    Root group = {builder_text(builder, "VM")}, global = {builder_text(builder, "global object")};
    Span span = node_edges(load, job->v8->root);
    for (RefId edge = span.begin; edge < span.end; edge++) {
        Node node = edge_node(load, edge);
        Ref marks = edge_type(load, edge) == BY_WEAK ? REF_WEAK : 0;
        builder_add_root(builder, load->codes[node], load->types[node] == NODE_SYNTHETIC ? group : global,
                         marks);
        note_held(job, job->v8->root, node, marks);
    }
    /* DevTools hangs what nothing holds from the root, and that bears on the dominators of what it refers to.
     */
    Root orphan = {builder_text(builder, "unheld")};
    for (Node node = 0; node < load->node_count && !load->document.cut_short; node++)
        if (!atomic_load_explicit(&job->held[node], memory_order_relaxed))
            builder_add_root(builder, load->codes[node], orphan, REF_NO_PATH);
}

void v8_rewrite_edges(const V8 *v8)
{
    const Load *load = v8->load;
    auto_pages _Atomic uint8_t *held = pages_new_dense(_Atomic uint8_t, load->node_count + 1);
    Rewriting job = {v8, load, builder_class_at(load->builder, 0), held};
    task_begin(load->task, "Reading edges", 2 * (uint64_t)load->builder->count);
    task_for(load->task, load->builder->count, LOAD_GRAIN, rewrite_range, &job);
    task_for(load->task, load->builder->count, LOAD_GRAIN, fold_range, &job);
    if (!task_cancelled(load->task))
        add_roots(&job);
}
