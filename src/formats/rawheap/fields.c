/* An object's properties, elements and entries, with their values. */
#include "formats/rawheap/inspect.h"
#include "formats/rawheap/listing.h"

enum { MOST_PROXIES = 8 };

static void offer_present(FieldWindow *window, Link link, Value value)
{
    if (value.kind != VALUE_ABSENT)
        window_offer(window, link, value);
}

/* A run of fields, of which only those in the window are made. */
typedef struct {
    const Heap *heap;
    const Raw *raw;
    Object owner;
    Body *body;
    Table *table;
    const GArray *listing; /* NULL if there are no gaps */
} Run;

static Run run_of(const Heap *heap, Object owner)
{
    return (Run){.heap = heap, .raw = heap->reader_state, .owner = owner};
}

static uint32_t run_item(const Run *run, size_t index)
{
    return run->listing ? g_array_index(run->listing, uint32_t, index) : (uint32_t)index;
}

static void offer_listed(Run run, Object storage, Listed what, Field (*make)(const void *, size_t),
                         FieldWindow *window)
{
    g_autoptr(GArray) listing = listing_of(run.heap->reader_state, storage, what);
    run.listing = listing;
    window_offer_run(window, listing->len, make, &run);
}

/* The runtime computes some properties in native code. Of those, the dump holds the two that matter. */
static Value computed(const Raw *raw, Object owner, Link link, Value value)
{
    if (value.kind != VALUE_OBJECT || raw_type(raw, value.object)->kind != KIND_NATIVE_ACCESSOR)
        return value;
    if (raw_type(raw, owner)->kind == KIND_FUNCTION && g_strcmp0(link.name, "prototype") == 0)
        return value_object(raw_prototype_property(raw, owner));
    int64_t length = g_strcmp0(link.name, "length") == 0 ? raw_list_length(raw, owner) : NO_INDEX;
    return length == NO_INDEX ? value_object(NO_OBJECT) : value_integer(length);
}

static Field make_named_entry(const void *context, size_t index)
{
    const Run *run = context;
    Link link = link_of_dictionary_entry(run->heap, run->table, run_item(run, index), false);
    return (Field){link,
                   computed(run->raw, run->owner, link, dictionary_value(run->table, run_item(run, index)))};
}

static Field make_indexed_entry(const void *context, size_t index)
{
    const Run *run = context;
    Link link = link_of_dictionary_entry(run->heap, run->table, run_item(run, index), true);
    return (Field){link, dictionary_value(run->table, run_item(run, index))};
}

static void offer_dictionary(const Heap *heap, Object owner, Object dictionary, bool elements,
                             FieldWindow *window)
{
    Run run = run_of(heap, owner);
    Table table = table_of_dictionary(run.raw, dictionary);
    run.table = &table;
    offer_listed(run, dictionary, elements ? LISTED_BY_INDEX : LISTED_BY_AGE,
                 elements ? make_indexed_entry : make_named_entry, window);
}

/* Version 2 has only the references among an object's properties, and can only number them. */
static void offer_numbered(const Raw *raw, Object holder, size_t first_word, size_t *number,
                           FieldWindow *window)
{
    Body body = raw_body(raw, holder);
    for (size_t word = first_word; word < body.words; word++, ++*number) {
        Object target = raw_target(raw, body_word(&body, word));
        if (target != NO_OBJECT)
            window_offer(window, link_indexed(LINK_PROPERTY, (int64_t)*number), value_object(target));
    }
}

static void offer_properties(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Object storage = raw_follow(raw, object, raw->types->word.properties);
    if (raw_type(raw, storage)->kind == KIND_DICTIONARY) {
        offer_dictionary(heap, object, storage, false, window);
    } else if (raw->dialect.version == 2) {
        size_t number = 0;
        offer_numbered(raw, object, raw_type(raw, object)->words, &number, window);
        offer_numbered(raw, storage, FIRST_SLOT, &number, window);
    } else {
        Shape shape = shape_read(raw, raw_shape(raw, object));
        for (uint32_t property = 0; property < shape.count; property++) {
            Link link = link_of_key(heap, body_slot(&shape.layout, 2 * property), property);
            Value stored = place_value(raw, object, shape_place(&shape, property));
            Value value = computed(raw, object, link, stored);
            /* An array's length is in its outline, and a function's name is its class. */
            if (stored.kind != VALUE_OBJECT || value.kind == VALUE_OBJECT)
                offer_present(window, link, value);
        }
    }
}

static Field make_element(const void *context, size_t index)
{
    const Run *run = context;
    size_t slot = run_item(run, index);
    bool numbers = raw_type(run->raw, run->body->object)->opaque;
    return (Field){link_indexed(LINK_ELEMENT, (int64_t)slot),
                   raw_value(run->raw, numbers ? WORD_UNKNOWN : body_slot(run->body, slot))};
}

static void offer_elements(const Heap *heap, Object object, FieldWindow *window)
{
    Run run = run_of(heap, object);
    Object storage = raw_follow(run.raw, object, run.raw->types->word.elements);
    Body body = raw_body(run.raw, storage);
    run.body = &body;
    int64_t length = raw_list_length(run.raw, object);
    if (raw_type(run.raw, storage)->kind == KIND_DICTIONARY)
        offer_dictionary(heap, object, storage, true, window);
    else if (length != NO_INDEX && raw_type(run.raw, object)->kind == KIND_ARRAY)
        window_offer_run(window, MIN((size_t)length, body_slots(&body)), make_element, &run);
    else if (body_slots(&body) > 0)
        offer_listed(run, storage, LISTED_SLOTS, make_element, window);
}

static Field entry_field(const Run *run, uint64_t key, uint64_t value)
{
    if (raw_type(run->raw, run->owner)->role == ROLE_SET)
        return (Field){link_named(LINK_MEMBER, NULL), raw_value(run->raw, key)};
    return (Field){link_entry(raw_value(run->raw, key)), raw_value(run->raw, value)};
}

static Field make_entry(const void *context, size_t index)
{
    const Run *run = context;
    uint64_t key = table_word(run->table, run_item(run, index), 0);
    return entry_field(run, key, table_word(run->table, run_item(run, index), 1));
}

static Table table_of_owner(const Raw *raw, Object collection)
{
    return table_of_collection(raw, raw_follow(raw, collection, raw->types->word.table),
                               raw_type(raw, collection)->kind == KIND_MAP);
}

static void offer_entries(const Heap *heap, Object object, FieldWindow *window)
{
    Run run = run_of(heap, object);
    Table table = table_of_owner(run.raw, object);
    run.table = &table;
    if (run.raw->dialect.version == 1 && table.live == table.used)
        window_offer_run(window, table.used, make_entry, &run);
    else if (table.used > 0)
        offer_listed(run, table.body.object, table.stride == 2 ? LISTED_SET : LISTED_MAP, make_entry, window);
}

static Field make_node(const void *context, size_t index)
{
    const Run *run = context;
    Body node = raw_body(run->raw, run_item(run, index));
    uint64_t key = body_word(&node, run->raw->types->word.node_key);
    return entry_field(run, key, body_word(&node, run->raw->types->word.node_value));
}

static Field make_reaction(const void *context, size_t index)
{
    const Run *run = context;
    return (Field){link_named(LINK_REACTION, NULL), value_object(run_item(run, index))};
}

static Field make_word(const void *context, size_t index)
{
    const Run *run = context;
    size_t word = FIRST_SLOT + index;
    return (Field){link_of_word(run->heap, run->owner, word),
                   raw_value(run->raw, body_word(run->body, word))};
}

static void offer_slots(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    Body body = raw_body(raw, object);
    if (type->opaque)
        return;
    if (type->array) {
        window_offer_run(window, body_slots(&body), make_word, &(Run){heap, raw, object, &body});
        return;
    }
    for (size_t word = 1; word < body.words; word++) {
        Link link = link_of_word(heap, object, word);
        Value value = raw_value(raw, body_word(&body, word));
        /* The metadata does not say which other words are tagged values and which are raw bits. */
        if (value.kind == VALUE_OBJECT || link.kind == LINK_PROPERTY)
            offer_present(window, link, value);
    }
}

/* The fields of built-in objects that say what they hold: a function's scope, a promise's result, a
 * buffer. */
static void offer_builtin_fields(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    Body body = raw_body(raw, object);
    for (size_t word = raw->types->word.elements + 1U; word < type->words; word++) {
        Value value = raw_value(raw, body_word(&body, word));
        Link link = link_of_word(heap, object, word);
        bool plumbing =
            (type->role == ROLE_FUNCTION || type->role == ROLE_BOUND) && link.kind == LINK_INTERNAL;
        if (value.kind == VALUE_OBJECT && link.kind == LINK_REACTION)
            offer_listed(run_of(heap, object), value.object, LISTED_HANDLERS, make_reaction, window);
        else if (value.kind == VALUE_OBJECT && !plumbing &&
                 raw_type(raw, value.object)->kind != KIND_GLOBAL_SCOPE)
            window_offer(window, link, value);
    }
}

static Field make_export(const void *context, size_t slot)
{
    const Run *run = context;
    return (Field){link_of_export(run->heap, run->owner, slot),
                   raw_value(run->raw, body_slot(run->body, slot))};
}

static void offer_exports(const Heap *heap, Object module, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Body exports = raw_body(raw, raw_follow(raw, module, raw->types->word.exports));
    window_offer_run(window, body_slots(&exports), make_export, &(Run){heap, raw, module, &exports});
}

static void offer_scope(const Heap *heap, Object scope, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Body body = raw_body(raw, scope);
    size_t parent = FIRST_SLOT + raw->types->parent_slot;
    for (size_t word = parent + 2; word < body.words; word++)
        offer_present(window, link_of_word(heap, scope, word), raw_value(raw, body_word(&body, word)));
    Object outer = raw_follow(raw, scope, parent);
    if (raw_type(raw, outer)->kind == KIND_SCOPE)
        window_offer(window, link_named(LINK_SCOPE, NULL), value_object(outer));
}

static void offer_js_object(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Kind kind = raw_type(raw, object)->kind;
    offer_properties(heap, object, window);
    offer_elements(heap, object, window);
    if (kind == KIND_MAP || kind == KIND_SET)
        offer_entries(heap, object, window);
    else if (kind == KIND_HASH_TABLE)
        offer_listed(run_of(heap, object), raw_follow(raw, object, raw->types->word.hash_table), LISTED_NODES,
                     make_node, window);
    else if (kind != KIND_ARRAY)
        offer_builtin_fields(heap, object, window);
    Object prototype = raw_prototype_of(raw, object);
    if (prototype != NO_OBJECT)
        window_offer(window, link_named(LINK_PROTOTYPE, NULL), value_object(prototype));
}

static void offer_word(const Heap *heap, Object object, size_t word, FieldWindow *window)
{
    Object target = raw_follow(heap->reader_state, object, word);
    window_offer(window, link_of_word(heap, object, word), value_object(target));
}

/* The fields of what a proxy stands for, and then its own two. */
static void offer_proxy(const Heap *heap, Object proxy, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Object inner = proxy;
    for (size_t i = 0; i < MOST_PROXIES && raw_type(raw, inner)->kind == KIND_PROXY; i++)
        inner = raw_follow(raw, inner, raw->types->word.proxy_target);
    if (raw_type(raw, inner)->js_object)
        offer_js_object(heap, inner, window);
    offer_word(heap, proxy, raw->types->word.proxy_target, window);
    offer_word(heap, proxy, raw->types->word.proxy_handler, window);
}

void rawheap_fields(const Heap *heap, Object object, bool raw_slots, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    if (raw_slots) {
        if (raw_shape(raw, object) != NO_OBJECT)
            window_offer(window, link_of_word(heap, object, 0), value_object(raw_shape(raw, object)));
        offer_slots(heap, object, window);
    } else if (type->kind == KIND_PROXY) {
        offer_proxy(heap, object, window);
    } else if (type->kind == KIND_MODULE) {
        offer_exports(heap, object, window);
    } else if (type->kind == KIND_SCOPE) {
        offer_scope(heap, object, window);
    } else if (type->js_object) {
        offer_js_object(heap, object, window);
    } else {
        offer_slots(heap, object, window);
    }
}

void rawheap_outline(const Heap *heap, Object object, Outline *outline)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    Body body = raw_body(raw, object);
    bool counted = raw->dialect.version == 1;
    if (type->role == ROLE_ARRAY)
        outline->length = raw_list_length(raw, object);
    else if ((type->kind == KIND_MAP || type->kind == KIND_SET) && counted)
        outline->length = (int64_t)table_of_owner(raw, object).live;
    else if (type->kind == KIND_STRING && raw->dialect.string_lengths)
        outline->length = entry_size_field(raw, raw_entry(raw, object));
    else if (type->array && type->kind != KIND_SCOPE)
        outline->length = (int64_t)body_slots(&body);
    else if (type->kind == KIND_PROXY)
        outline->target = raw_follow(raw, object, raw->types->word.proxy_target);
    else if (type->kind == KIND_BOUND)
        outline->target = raw_follow(raw, object, raw->types->word.bound_target);
}
