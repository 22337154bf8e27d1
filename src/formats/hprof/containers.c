#include "formats/hprof/containers.h"

enum { MOST_WRAPPERS = 3, LONG_WALK = 64 };

/* Marks on an object's number: in a walk, a node whose turn has come; in the cache, a walk sorted by node. */
#define DUE (UINT32_C(1) << 31)
#define BY_NODE DUE

static Object part_object(const Java *java, const Body *body, Part part)
{
    return as_object(java_part(java, body, part));
}

static Form form_of(const Body *body)
{
    return body->tag == TAG_INSTANCE ? body->layout->form : FORM_NONE;
}

bool container_open(Container *container, const Java *java, Object object)
{
    Body body = java_body(java, object);
    Role role = body.layout->role;
    for (unsigned i = 0; i < MOST_WRAPPERS && form_of(&body) == FORM_WRAPPER; i++) {
        object = part_object(java, &body, PART_STORE);
        body = java_body(java, object);
    }
    Form form = form_of(&body);
    if (form == FORM_NONE || form >= FORM_WRAPPER)
        return false;
    *container = (Container){.java = java,
                             .role = role,
                             .in_keys = role == ROLE_SET && body.layout->role == ROLE_MAP,
                             .object = object,
                             .body = body,
                             .form = form};
    if (form_is_flat(form)) {
        container->array = java_body(java, part_object(java, &body, PART_STORE));
        container->keys = java_body(java, part_object(java, &body, PART_KEY));
        int64_t start = as_integer(java_part(java, &body, PART_START), 0);
        container->start = start > 0 && start < container->array.length ? (uint32_t)start : 0;
    }
    return true;
}

/* A plain Object stands for a missing second element, and for what a sparse array has deleted. */
static bool is_placeholder(const Java *java, Object object)
{
    return java_layout(java, object)->topmost && java_layout(java, object)->object != object;
}

/* How many places of the array are in use, gaps included. A pair is one place. */
static uint32_t places_in_use(const Container *container)
{
    if (container->form == FORM_INLINE) {
        Object second = part_object(container->java, &container->body, PART_NEXT);
        return second == NO_OBJECT || is_placeholder(container->java, second) ? 1 : 2;
    }
    int64_t room = container->array.length / (container->form == FORM_PAIRS ? 2 : 1);
    int64_t end = as_integer(java_part(container->java, &container->body, PART_END), -1);
    if (end >= 0 && end < room)
        return (uint32_t)((end + room - container->start) % room);
    return (uint32_t)CLAMP(as_integer(java_part(container->java, &container->body, PART_SIZE), room), 0,
                           room);
}

static bool has_gaps(const Container *container)
{
    return (container->body.layout->traits & TRAIT_GAPS) ||
           is_true(java_part(container->java, &container->body, PART_FLAG));
}

Value container_key_at(const Container *container, uint32_t index)
{
    if (container->form != FORM_PAIRS)
        return java_element(container->java, &container->keys, index);
    return index % 2 ? java_element(container->java, &container->array, index - 1) : (Value){VALUE_ABSENT};
}

static Entry entry_in_array(const Container *container, uint32_t place)
{
    if (container->form == FORM_INLINE)
        return (Entry){java_part(container->java, &container->body, PART_KEY),
                       java_part(container->java, &container->body, place ? PART_NEXT : PART_VALUE)};
    uint32_t index = container->form == FORM_PAIRS
                         ? 2 * place + 1
                         : (uint32_t)(((uint64_t)container->start + place) % MAX(container->array.length, 1));
    return (Entry){container_key_at(container, index),
                   java_element(container->java, &container->array, index)};
}

static bool is_gap(const Container *container, Entry entry)
{
    if (container->body.layout->traits & TRAIT_GAPS)
        return entry.key.kind == VALUE_NULL ||
               (container->form != FORM_PAIRS && entry.value.kind == VALUE_NULL);
    return is_placeholder(container->java, as_object(entry.value));
}

/* This and walk_nodes return about how many places they looked at. */
static size_t walk_array(const Container *container, GArray *places)
{
    uint32_t count = places_in_use(container);
    for (uint32_t place = 0; place < count; place++)
        if (!is_gap(container, entry_in_array(container, place)))
            g_array_append_val(places, place);
    return count;
}

static Entry entry_in_node(const Java *java, const Body *node)
{
    return (Entry){java_part(java, node, PART_KEY), java_part(java, node, PART_VALUE)};
}

static void push(GArray *stack, Object object)
{
    if (object != NO_OBJECT)
        g_array_append_val(stack, object);
}

static Object node_after(const Container *container, const Body *node)
{
    bool ordered = container->form != FORM_HASH && node->layout->parts[PART_AFTER];
    return part_object(container->java, node, ordered ? PART_AFTER : PART_NEXT);
}

/* Pushes what a node or a table leads to, the last first. */
static void expand(const Container *container, Object object, GArray *stack)
{
    const Java *java = container->java;
    Body body = java_body(java, object);
    if (body.tag == TAG_OBJECT_ARRAY && container->form == FORM_HASH) {
        for (uint32_t i = body.length; i-- > 0;)
            push(stack, as_object(java_element(java, &body, i)));
    } else if (form_of(&body) != FORM_NODE) {
        return;
    } else if (body.layout->parts[PART_STORE]) {
        push(stack, part_object(java, &body, PART_STORE));
    } else {
        bool tree = container->form == FORM_TREE;
        push(stack, tree ? part_object(java, &body, PART_RIGHT) : node_after(container, &body));
        if (!(container->body.layout->traits & TRAIT_GAPS) || !is_gap(container, entry_in_node(java, &body)))
            push(stack, object | DUE);
        if (tree)
            push(stack, part_object(java, &body, PART_LEFT));
    }
}

/* In a sound container no object is met twice, so the heap's size bounds the walk of one that loops. */
static size_t walk_nodes(const Container *container, GArray *nodes)
{
    const Java *java = container->java;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(Object));
    Object start = part_object(java, &container->body, PART_STORE), sentinel = NO_OBJECT;
    if (container->form == FORM_RING) {
        sentinel = start;
        Body header = java_body(java, sentinel);
        start = node_after(container, &header);
    }
    push(stack, start);
    if (container->form == FORM_HASH)
        push(stack, part_object(java, &container->body, PART_NULL_KEY));
    size_t steps = 0;
    while (stack->len > 0 && steps <= 3 * (size_t)java->count) {
        size_t depth = stack->len - 1;
        Object object = g_array_index(stack, Object, depth);
        g_array_set_size(stack, depth);
        if (object & DUE)
            g_array_append_val(nodes, (Object){object & ~DUE});
        else if (object != sentinel)
            expand(container, object, stack);
        steps += stack->len - depth;
    }
    return steps / 2;
}

Entries entries_open(const Container *container)
{
    bool flat = form_is_flat(container->form);
    if (flat && !has_gaps(container))
        return (Entries){container, places_in_use(container)};
    GArray *places = walk_cache_find(container->java->walks, container->object);
    if (!places) {
        places = g_array_new(false, false, sizeof(uint32_t));
        size_t steps = flat ? walk_array(container, places) : walk_nodes(container, places);
        if (steps >= LONG_WALK)
            walk_cache_add(container->java->walks, container->object, places);
    }
    return (Entries){container, places->len, places};
}

void entries_close(Entries *entries)
{
    g_clear_pointer(&entries->places, g_array_unref);
}

Entry entries_at(const Entries *entries, size_t index)
{
    const Container *container = entries->container;
    uint32_t place = entries->places ? g_array_index(entries->places, uint32_t, index) : (uint32_t)index;
    Entry entry;
    if (form_is_flat(container->form)) {
        entry = entry_in_array(container, place);
    } else {
        Body node = java_body(container->java, place);
        entry = entry_in_node(container->java, &node);
    }
    return container->in_keys ? (Entry){.value = entry.key} : entry;
}

size_t container_size(const Container *container)
{
    int64_t size = as_integer(java_part(container->java, &container->body, PART_SIZE), -1);
    if (!form_is_flat(container->form) && size >= 0)
        return (size_t)size;
    Entries entries = entries_open(container);
    entries_close(&entries);
    return entries.count;
}

static GArray *sort_by_node(const Container *container)
{
    Entries entries = entries_open(container);
    GArray *sorted = g_array_sized_new(false, false, sizeof(Keyed), entries.count);
    for (uint32_t i = 0; entries.places && i < entries.count; i++)
        g_array_append_val(sorted, ((Keyed){g_array_index(entries.places, uint32_t, i), i}));
    entries_close(&entries);
    sort_keyed((Keyed *)(void *)sorted->data, sorted->len);
    walk_cache_add(container->java->walks, container->object | BY_NODE, sorted);
    return sorted;
}

/* A node near the start is found by looking; for any other, the nodes are sorted once. */
int64_t container_position(const Container *container, Object node)
{
    g_autoptr(GArray) sorted = walk_cache_find(container->java->walks, container->object | BY_NODE);
    if (!sorted) {
        Entries entries = entries_open(container);
        size_t at = 0, count = entries.places ? entries.count : 0;
        while (at < MIN(count, LONG_WALK) && g_array_index(entries.places, uint32_t, at) != node)
            at++;
        entries_close(&entries);
        if (at < LONG_WALK)
            return at < count ? (int64_t)at : NO_INDEX;
        sorted = sort_by_node(container);
    }
    const Keyed *found = find_keyed(sorted, node);
    return found ? (int64_t)found->item : NO_INDEX;
}
