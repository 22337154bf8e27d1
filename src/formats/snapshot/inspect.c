#include "formats/snapshot/inspect.h"

#include "formats/snapshot/ranks.h"
#include "formats/snapshot/string_table.h"

enum { MOST_PROXIES = 8, INNER_ROPE_STEPS = 32, REPEATED_HALVES = 4096 };

typedef struct {
    const Heap *heap;
    const uint32_t *nodes, *details;
    const uint64_t *ids;
    const RefId *first;
    Edges edges; /* read-only */
    Ranks ranks;
    const NameId *labels;
    const Keyed *literals, *hashes;
    const double *numbers;
    size_t node_count, edge_count, label_count, literal_count, hash_count, number_count;
    Strings strings;
} Index;

void *snapshot_attach(const Heap *heap)
{
    const Store *store = heap->store;
    Index index = {.heap = heap, .strings.file = heap->file};
    index.nodes = store_exactly(store, "snapshot.nodes", sizeof(uint32_t), heap->count);
    index.details = store_exactly(store, "snapshot.details", sizeof(uint32_t), heap->count);
    index.ids = store_items(store, "snapshot.ids", sizeof(uint64_t), &index.node_count);
    index.first = store_exactly(store, "snapshot.first", sizeof(RefId), index.node_count + 1);
    index.edges.kind = (uint8_t *)store_items(store, "snapshot.kind", 1, &index.edge_count);
    index.edges.label =
        (uint32_t *)store_exactly(store, "snapshot.label", sizeof(uint32_t), index.edge_count);
    index.edges.target = (uint32_t *)store_exactly(store, "snapshot.target", sizeof(Code), index.edge_count);
    index.ranks = ranks_attach(store, index.edges.kind, index.edge_count);
    index.labels = store_items(store, "snapshot.labels", sizeof(NameId), &index.label_count);
    index.literals = store_items(store, "snapshot.literals", sizeof(Keyed), &index.literal_count);
    index.hashes = store_items(store, "snapshot.hashes", sizeof(Keyed), &index.hash_count);
    index.numbers = store_items(store, "snapshot.numbers", sizeof(double), &index.number_count);
    index.strings.starts = store_items(store, "snapshot.strings", sizeof(uint64_t), &index.strings.count);
    index.strings.split_bytes = bytes_u8(store_get(store, "snapshot.split-bytes"), 0);
    bool whole = index.nodes && index.details && index.node_count && index.first && index.ranks.blocks &&
                 (index.edge_count == 0 || (index.edges.label && index.edges.target));
    return whole ? g_memdup2(&index, sizeof index) : NULL;
}

static size_t node_of(const Index *index, Object object)
{
    return MIN(index->nodes[object], index->node_count - 1);
}

uint64_t snapshot_id(const Heap *heap, Object object)
{
    const Index *index = heap->reader_state;
    return index->ids[node_of(index, object)];
}

/* None for a Code that is no object. */
static Span edges_of(const Index *index, Code object)
{
    if (object >= index->heap->count)
        return (Span){0};
    const RefId *first = index->first + node_of(index, object);
    RefId end = (RefId)MIN(first[1], index->edge_count);
    return (Span){MIN(first[0], end), end};
}

static Value value_of_code(const Index *index, Code code)
{
    if (code < index->heap->count) {
        const Keyed *literal = index->literal_count && heap_role(index->heap, code) == ROLE_VM
                                   ? keyed_find(index->literals, index->literal_count, code)
                                   : NULL;
        if (!literal)
            return value_object(code);
        code = literal->item;
    }
    if (code & CODE_INTEGER)
        return value_integer((int32_t)(code << 1) / 2);
    if (code & CODE_NUMBER && code - CODE_NUMBER < index->number_count)
        return value_real(index->numbers[code - CODE_NUMBER]);
    if (code == CODE_FALSE || code == CODE_TRUE)
        return value_boolean(code == CODE_TRUE);
    return (Value){.kind = code == CODE_ABSENT      ? VALUE_ABSENT
                           : code == CODE_NULL      ? VALUE_NULL
                           : code == CODE_UNDEFINED ? VALUE_UNDEFINED
                                                    : VALUE_UNKNOWN};
}

static Value value_of_edge(const Index *index, RefId edge)
{
    Value value = value_of_code(index, edge_code(&index->edges, edge));
    value.weak = value.kind == VALUE_OBJECT && (index->edges.kind[edge] & EDGE_REF) &&
                 !ref_keeps_alive(index->edges.target[edge]);
    return value;
}

static const char *name_of_edge(const Index *index, RefId edge)
{
    uint32_t label = index->edges.label[edge];
    NameId name = label < index->label_count ? index->labels[label] : 0;
    return name ? heap_name(index->heap, name) : NULL;
}

static Link link_of_edge(const Index *index, RefId edge)
{
    unsigned kind = edge_kind(&index->edges, edge);
    uint32_t label = index->edges.label[edge];
    Link link = link_named(MIN(kind, LINK_INTERNAL), NULL);
    if (kind == EDGE_SHAPE)
        link.name = "hidden class";
    else if (index->edges.kind[edge] & EDGE_NAMED)
        link.name = name_of_edge(index, edge);
    else if (kind == LINK_ENTRY)
        link.key = value_of_code(index, label);
    else if (label != NO_LABEL)
        link.index = label;
    return link;
}

static Link link_of_ref(const Index *index, Object holder, RefId ref, unsigned *kind)
{
    Span span = edges_of(index, holder);
    RefId edge = ranks_find(&index->ranks, span, EDGE_REF, heap_ordinal(index->heap, holder, ref));
    *kind = edge < span.end ? edge_kind(&index->edges, edge) : LINK_INTERNAL;
    return edge < span.end ? link_of_edge(index, edge) : link_named(LINK_INTERNAL, NULL);
}

static bool is_container(Role role)
{
    return role == ROLE_ARRAY || role == ROLE_MAP || role == ROLE_SET;
}

Link snapshot_link(const Heap *heap, const Hop *hop)
{
    const Index *index = heap->reader_state;
    unsigned first, last;
    Link own = link_of_ref(index, hop->owner, hop->first, &first);
    if (hop->owner == hop->holder)
        return own;
    Link inner = link_of_ref(index, hop->holder, hop->last, &last);
    if (last == EDGE_SHAPE)
        return inner;
    if (own.kind != LINK_INTERNAL)
        return own;
    Object storage = heap_target(heap, hop->first);
    RefId on_the_way = storage == hop->holder ? NO_REF : heap_find_ref(heap, storage, hop->holder, 0);
    if (on_the_way != NO_REF)
        inner = link_of_ref(index, storage, on_the_way, &last);
    if (first == EDGE_STORE || first == EDGE_CONTENTS)
        return inner;
    /* A container with a table of its own, whose layout the file does not describe. */
    Role role = heap_role(heap, hop->owner);
    if (is_container(role))
        return link_named(role == ROLE_MAP   ? LINK_ENTRY
                          : role == ROLE_SET ? LINK_MEMBER
                                             : LINK_ELEMENT,
                          NULL);
    own.index = inner.name ? NO_INDEX : inner.index;
    return own;
}

/* The target of the first of the runtime's own edges of this kind, or CODE_ABSENT. */
static Code follow(const Index *index, Code object, unsigned kind)
{
    Span span = edges_of(index, object);
    for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge))
        if (edge_kind(&index->edges, edge) == kind)
            return edge_code(&index->edges, edge);
    return CODE_ABSENT;
}

static Field field_of_edge(const Index *index, RefId edge)
{
    return (Field){link_of_edge(index, edge), value_of_edge(index, edge)};
}

static void offer_flagged(const Index *index, Span span, unsigned flag, FieldWindow *window)
{
    size_t start = window->count, at = MAX(start, window->first);
    window->count += ranks_count(&index->ranks, span, flag);
    size_t end = MIN(window->count, window->end);
    if (at >= end)
        return;
    for (RefId edge = ranks_find(&index->ranks, span, flag, (uint32_t)(at - start)); at < end; edge++) {
        if (edge >= span.end)
            window->fields[at++ - window->first] = (Field){link_named(LINK_INTERNAL, NULL)};
        else if (index->edges.kind[edge] & flag)
            window->fields[at++ - window->first] = field_of_edge(index, edge);
    }
}

/* The storage that holds more of an object's fields, each in turn. `edge` starts as the span's beginning. */
static bool next_contents(const Index *index, Span span, RefId *edge, Span *contents)
{
    while (*edge < span.end) {
        RefId at = *edge;
        *edge = next_landmark(span, at);
        if (edge_kind(&index->edges, at) == EDGE_CONTENTS) {
            *contents = edges_of(index, edge_code(&index->edges, at));
            return true;
        }
    }
    return false;
}

static void offer_object(const Index *index, Object object, FieldWindow *window)
{
    Span span = edges_of(index, object), contents;
    offer_flagged(index, span, EDGE_SHOWN, window);
    for (RefId edge = span.begin; next_contents(index, span, &edge, &contents);)
        offer_flagged(index, contents, EDGE_SHOWN, window);
    Code prototype = follow(index, object, LINK_PROTOTYPE);
    if (prototype == CODE_ABSENT)
        prototype = follow(index, follow(index, object, EDGE_SHAPE), EDGE_SHAPE_PROTOTYPE);
    Value value = value_of_code(index, prototype);
    if (value.kind == VALUE_OBJECT)
        window_offer(window, link_named(LINK_PROTOTYPE, NULL), value);
}

void snapshot_fields(const Heap *heap, Object object, bool raw, FieldWindow *window)
{
    const Index *index = heap->reader_state;
    Role role = heap_role(heap, object);
    if (raw || role == ROLE_VM || role == ROLE_STORAGE || role == ROLE_ROOT_GROUP) {
        offer_flagged(index, edges_of(index, object), EDGE_REF, window);
        return;
    }
    Code inner = object;
    for (size_t i = 0; i < MOST_PROXIES && inner < heap->count && heap_role(heap, inner) == ROLE_PROXY; i++)
        inner = follow(index, inner, LINK_TARGET);
    if (inner != object && inner < heap->count)
        offer_object(index, inner, window);
    offer_object(index, object, window);
}

/* One property, looked for in many objects. */
typedef struct {
    const Index *index;
    const char *name;
    uint32_t label; /* once met: later searches compare numbers */
} Search;

/* `kinds` gets a bit for the kind of each edge that was passed. */
static inline bool search_span(Search *search, Span span, Value *value, uint32_t *kinds)
{
    const Index *index = search->index;
    for (RefId edge = span.begin; edge < span.end; edge++) {
        uint32_t label = index->edges.label[edge];
        *kinds |= 1U << edge_kind(&index->edges, edge);
        if (!edge_is_property(index->edges.kind[edge]) || label >= index->label_count)
            continue;
        const char *name = heap_name(index->heap, index->labels[label]);
        if (search->label == NO_LABEL && *name == *search->name && g_str_equal(name, search->name))
            search->label = label;
        if (search->label != NO_LABEL && index->labels[label] == index->labels[search->label]) {
            *value = value_of_edge(index, edge);
            return true;
        }
    }
    return false;
}

/* In the object's own edges, and then in any storage that holds more of its properties. */
static inline Value search_object(Search *search, Object object, Role role)
{
    Value value = {.kind = VALUE_ABSENT};
    Span span = role == ROLE_STORAGE ? (Span){0} : edges_of(search->index, object), contents;
    uint32_t kinds = 0;
    if (search_span(search, span, &value, &kinds) || !(kinds >> EDGE_CONTENTS & 1) || is_container(role))
        return value;
    for (RefId edge = span.begin; next_contents(search->index, span, &edge, &contents);)
        if (search_span(search, contents, &value, &kinds))
            break;
    return value;
}

void snapshot_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                            Value *values)
{
    const Index *index = heap->reader_state;
    Search search = {index, name, NO_LABEL};
    bool wants_length = g_str_equal(name, "length");
    for (size_t i = 0; i < count; i++) {
        Role role = heap_role(heap, objects[i]);
        if (wants_length && role == ROLE_ARRAY) {
            uint32_t detail = index->details[objects[i]];
            values[i] = detail ? value_integer(detail - 1) : (Value){.kind = VALUE_UNKNOWN};
        } else {
            values[i] = search_object(&search, objects[i], role);
        }
    }
}

void snapshot_outline(const Heap *heap, Object object, Outline *outline)
{
    const Index *index = heap->reader_state;
    Role role = heap_role(heap, object);
    if (is_container(role))
        outline->length = (int64_t)index->details[object] - 1;
    Span span = role == ROLE_PROXY || role == ROLE_BOUND ? edges_of(index, object) : (Span){0};
    for (RefId edge = span.begin; edge < span.end && outline->target == NO_OBJECT;
         edge = next_landmark(span, edge)) {
        Link link = link_of_edge(index, edge);
        if (link.kind == LINK_TARGET && (role == ROLE_PROXY || g_strcmp0(link.name, "bound function") == 0) &&
            edge_code(&index->edges, edge) < heap->count)
            outline->target = edge_code(&index->edges, edge);
    }
}

/* A concatenated string has no text of its own, and shows its two halves. Appending in a loop makes a chain
 * of them, so one that only another holds gives up early, lest reading all strings take quadratic time. */
bool snapshot_text(const Heap *heap, Object object, size_t limit, GString *out)
{
    const Index *index = heap->reader_state;
    g_autoptr(GArray) pending = NULL;
    size_t start = out->len;
    size_t steps =
        index->details[object] == INNER_ROPE ? INNER_ROPE_STEPS : (size_t)heap->count + REPEATED_HALVES;
    for (; steps > 0; steps--) {
        if (object >= heap->count || heap_role(heap, object) != ROLE_STRING)
            break;
        if (index->details[object] && index->details[object] != INNER_ROPE) {
            strings_decode(&index->strings, index->details[object] - 1, limit - (out->len - start), out);
            if (!pending || pending->len == 0 || out->len - start >= limit)
                return true;
        } else {
            Span span = edges_of(index, object);
            RefId first = ranks_find(&index->ranks, span, EDGE_SHOWN, 0);
            RefId second = ranks_find(&index->ranks, span, EDGE_SHOWN, 1);
            if (second == span.end)
                break;
            Code halves[] = {edge_code(&index->edges, second), edge_code(&index->edges, first)};
            pending =
                g_array_append_vals(pending ? pending : g_array_new(false, false, sizeof(Code)), halves, 2);
        }
        object = g_array_index(pending, Code, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
    }
    g_string_truncate(out, start);
    return false;
}

uint32_t snapshot_hash(const Heap *heap, Object object)
{
    const Index *index = heap->reader_state;
    const Keyed *hash = keyed_find(index->hashes, index->hash_count, object);
    return hash ? hash->item : 0;
}
