/* An object's properties, elements and entries, with their values. */
#include "formats/rawheap/inspect.h"

enum { MOST_PROXIES = 8, RECENT_SHAPES = 256 };

static bool is_key(const Raw *raw, uint64_t word)
{
    return word != WORD_UNKNOWN && (word >> 48 || raw_target(raw, word) != NO_OBJECT);
}

/* The global object keeps each value in a box. */
static Value unboxed(const Raw *raw, uint64_t word)
{
    Object box = raw_target(raw, word);
    if (raw_type(raw, box)->kind != KIND_BOX)
        return raw_value(raw, word);
    Body body = raw_body(raw, box);
    return raw_value(raw, body_word(&body, 1));
}

static void offer_present(FieldWindow *window, Link link, Value value)
{
    if (value.kind != VALUE_ABSENT)
        window_offer(window, link, value);
}

static bool is_wanted(const FieldWindow *window)
{
    return window->count >= window->first && window->count < window->end;
}

static void offer_dictionary(const Heap *heap, Object dictionary, bool elements, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Table table = table_of_dictionary(raw, dictionary);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(Keyed));
    for (size_t entry = 0; entry < table.used; entry++) {
        uint64_t key = table_word(&table, entry, 0);
        if (!is_key(raw, key) && !(elements && word_is_pointer(table_word(&table, entry, 1))))
            continue;
        /* Elements go by their index, and properties in the order in which they were added. */
        Keyed item = {elements ? (uint32_t)key : table_word(&table, entry, 2) >> 9 & 0xfffff,
                      (uint32_t)entry};
        g_array_append_val(order, item);
    }
    sort_keyed((Keyed *)(void *)order->data, order->len);
    for (size_t i = 0; i < order->len; i++) {
        size_t entry = g_array_index(order, Keyed, i).item;
        if (!is_wanted(window)) {
            window->count++;
            continue;
        }
        uint64_t key = table_word(&table, entry, 0);
        Value index = raw_value(raw, key);
        Link link = elements
                        ? link_indexed(LINK_ELEMENT, index.kind == VALUE_INTEGER ? index.integer : NO_INDEX)
                        : link_of_key(heap, key, entry);
        window_offer(window, link, unboxed(raw, table_word(&table, entry, 1)));
    }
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
        offer_dictionary(heap, storage, false, window);
    } else if (raw->dialect.version == 2) {
        size_t number = 0;
        offer_numbered(raw, object, raw_type(raw, object)->words, &number, window);
        offer_numbered(raw, storage, FIRST_SLOT, &number, window);
    } else {
        Shape shape = shape_read(raw, raw_shape(raw, object));
        for (uint32_t property = 0; property < shape.count; property++)
            offer_present(window, link_of_key(heap, body_slot(&shape.layout, 2 * property), property),
                          place_value(raw, object, shape_place(&shape, property)));
    }
}

static size_t array_length(const Raw *raw, Object array)
{
    if (raw->dialect.version == 1)
        return bytes_le32(raw_body(raw, array).bytes, raw->types->word.length * 8);
    Body storage = raw_body(raw, raw_follow(raw, array, raw->types->word.elements));
    return body_slots(&storage);
}

typedef struct {
    const Heap *heap;
    Object object;
    Body *body;
    Table *table;
} Run;

static Field make_element(const void *context, size_t index)
{
    const Run *run = context;
    const Raw *raw = run->body->raw;
    bool numbers = raw_type(raw, run->object)->opaque;
    return (Field){link_indexed(LINK_ELEMENT, (int64_t)index),
                   raw_value(raw, numbers ? WORD_UNKNOWN : body_slot(run->body, index))};
}

static void offer_elements(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Object storage = raw_follow(raw, object, raw->types->word.elements);
    Body body = raw_body(raw, storage);
    Run run = {heap, storage, &body, NULL};
    if (raw_type(raw, storage)->kind == KIND_DICTIONARY) {
        offer_dictionary(heap, storage, true, window);
    } else if (raw_type(raw, object)->kind == KIND_ARRAY) {
        size_t length = array_length(raw, object);
        window_offer_run(window, MIN(length, body_slots(&body)), make_element, &run);
    } else {
        for (size_t slot = 0; slot < body_slots(&body); slot++) {
            Field element = make_element(&run, slot);
            offer_present(window, element.link, element.value);
        }
    }
}

static Field make_entry(const void *context, size_t entry)
{
    const Run *run = context;
    const Raw *raw = run->heap->reader_state;
    Value key = raw_value(raw, table_word(run->table, entry, 0));
    if (run->table->stride == 2)
        return (Field){link_named(LINK_MEMBER, NULL), key};
    return (Field){{.kind = LINK_ENTRY, .index = NO_INDEX, .key = key},
                   raw_value(raw, table_word(run->table, entry, 1))};
}

static Table table_of_owner(const Raw *raw, Object collection)
{
    return table_of_collection(raw, raw_follow(raw, collection, raw->types->word.table),
                               raw_type(raw, collection)->kind == KIND_MAP);
}

static void offer_entries(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Table table = table_of_owner(raw, object);
    Run run = {heap, object, NULL, &table};
    if (raw->dialect.version == 1 && table.live == table.used) {
        window_offer_run(window, table.used, make_entry, &run);
        return;
    }
    for (size_t entry = 0; entry < table.used; entry++) {
        uint64_t key = table_word(&table, entry, 0);
        if (key == WORD_HOLE || (key == WORD_UNKNOWN && !word_is_pointer(table_word(&table, entry, 1))))
            continue;
        Field field = {.link = link_named(LINK_ENTRY, NULL),
                       .value = raw_value(raw, table_word(&table, entry, 1))};
        field.link.key = raw_value(raw, key);
        if (table.stride == 2)
            field = (Field){link_named(LINK_MEMBER, NULL), field.link.key};
        window_offer(window, field.link, field.value);
    }
}

static Field make_word(const void *context, size_t index)
{
    const Run *run = context;
    const Raw *raw = run->heap->reader_state;
    size_t word = FIRST_SLOT + index;
    return (Field){link_of_word(run->heap, run->object, word), raw_value(raw, body_word(run->body, word))};
}

static void offer_slots(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    Body body = raw_body(raw, object);
    if (type->opaque)
        return;
    if (type->array) {
        window_offer_run(window, body_slots(&body), make_word, &(Run){heap, object, &body, NULL});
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

/* The fields of built-in objects that say what they hold: a function's scope, a promise's reactions, a
 * buffer. */
static void offer_builtin_fields(const Heap *heap, Object object, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    const Words *at = &raw->types->word;
    bool folded = type->kind == KIND_ARRAY || type->kind == KIND_MAP || type->kind == KIND_SET;
    for (size_t word = at->elements + 1U; word < type->words && !folded; word++) {
        Body body = raw_body(raw, object);
        Value value = raw_value(raw, body_word(&body, word));
        Link link = link_of_word(heap, object, word);
        bool plumbing =
            (type->role == ROLE_FUNCTION || type->role == ROLE_BOUND) && link.kind == LINK_INTERNAL;
        if (value.kind == VALUE_OBJECT && !plumbing && raw_type(raw, value.object)->kind != KIND_GLOBAL_SCOPE)
            window_offer(window, link, value);
    }
}

static void offer_exports(const Heap *heap, Object module, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Body exports = raw_body(raw, raw_follow(raw, module, raw->types->word.exports));
    for (size_t slot = 0; slot < body_slots(&exports); slot++)
        window_offer(window, is_wanted(window) ? link_of_export(heap, module, slot) : (Link){0},
                     raw_value(raw, body_slot(&exports, slot)));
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
    offer_builtin_fields(heap, object, window);
    Object prototype = raw_follow(raw, raw_shape(raw, object), raw->types->word.proto);
    if (prototype != NO_OBJECT)
        window_offer(window, link_named(LINK_PROTOTYPE, NULL), value_object(prototype));
}

void rawheap_fields(const Heap *heap, Object object, bool raw_slots, FieldWindow *window)
{
    const Raw *raw = heap->reader_state;
    Object inner = object;
    for (size_t i = 0; i < MOST_PROXIES && raw_type(raw, inner)->kind == KIND_PROXY; i++)
        inner = raw_follow(raw, inner, raw->types->word.proxy_target);
    Kind kind = raw_slots ? KIND_OTHER : raw_type(raw, object)->kind;
    if (raw_slots && raw_shape(raw, object) != NO_OBJECT)
        window_offer(window, link_of_word(heap, object, 0), value_object(raw_shape(raw, object)));
    if (!raw_slots && raw_type(raw, inner)->js_object)
        offer_js_object(heap, inner, window);
    if (kind == KIND_MODULE)
        offer_exports(heap, object, window);
    else if (kind == KIND_SCOPE)
        offer_scope(heap, object, window);
    else if (raw_slots || !raw_type(raw, object)->js_object)
        offer_slots(heap, object, window);
}

/* One property, looked for in many objects. */
typedef struct {
    const Heap *heap;
    const char *name;
    Object key; /* once met: keys are interned, so later searches compare numbers */
} Search;

static bool is_the_key(Search *search, Object key)
{
    if (search->key == NO_OBJECT &&
        g_str_equal(heap_name(search->heap, raw_text(search->heap->reader_state, key)), search->name))
        search->key = key;
    return key == search->key && key != NO_OBJECT;
}

typedef struct {
    Object shape;
    enum { NOT_IN_SHAPE, IN_SHAPE, IN_DICTIONARY } where;
    Place place;
} Finding;

static Finding search_shape(Search *search, Object object)
{
    const Raw *raw = search->heap->reader_state;
    Finding finding = {.shape = raw_shape(raw, object)};
    if (!raw_type(raw, object)->js_object)
        return finding;
    Shape shape = shape_read(raw, finding.shape);
    finding.where = shape.dictionary ? IN_DICTIONARY : NOT_IN_SHAPE;
    for (uint32_t property = 0; property < shape.count; property++)
        if (is_the_key(search, shape_key(&shape, property)))
            return (Finding){finding.shape, IN_SHAPE, shape_place(&shape, property)};
    return finding;
}

static Value search_dictionary(Search *search, Object object)
{
    const Raw *raw = search->heap->reader_state;
    Table table = table_of_dictionary(raw, raw_follow(raw, object, raw->types->word.properties));
    for (size_t entry = 0; entry < table.used; entry++) {
        Object key = raw_target(raw, table_word(&table, entry, 0));
        if (key != NO_OBJECT && is_the_key(search, key))
            return unboxed(raw, table_word(&table, entry, 1));
    }
    return (Value){.kind = VALUE_ABSENT};
}

void rawheap_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                           Value *values)
{
    const Raw *raw = heap->reader_state;
    Search search = {heap, name, NO_OBJECT};
    Finding recent[RECENT_SHAPES];
    size_t mask = count > 1 ? RECENT_SHAPES - 1 : 0;
    for (size_t i = 0; i <= mask; i++)
        recent[i] = (Finding){.shape = NO_OBJECT};
    bool length = g_str_equal(name, "length");
    for (size_t i = 0; i < count; i++) {
        Object object = objects[i], shape = raw_shape(raw, object);
        Finding *finding = &recent[shape & mask];
        if (finding->shape != shape)
            *finding = search_shape(&search, object);
        if (length && raw_type(raw, object)->kind == KIND_ARRAY)
            values[i] = value_integer((int64_t)array_length(raw, object));
        else if (finding->where == IN_SHAPE)
            values[i] = place_value(raw, object, finding->place);
        else
            values[i] = finding->where == IN_DICTIONARY ? search_dictionary(&search, object)
                                                        : (Value){.kind = VALUE_ABSENT};
    }
}

void rawheap_outline(const Heap *heap, Object object, Outline *outline)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    Body body = raw_body(raw, object);
    bool counted = raw->dialect.version == 1;
    if (type->kind == KIND_ARRAY && counted)
        outline->length = (int64_t)array_length(raw, object);
    else if ((type->kind == KIND_MAP || type->kind == KIND_SET) && counted)
        outline->length = (int64_t)table_of_owner(raw, object).live;
    else if (type->kind == KIND_STRING && raw->dialect.string_lengths)
        outline->length = raw_size_field(raw, object);
    else if (type->array && type->kind != KIND_SCOPE)
        outline->length = (int64_t)body_slots(&body);
    else if (type->kind == KIND_PROXY || type->kind == KIND_BOUND)
        outline->target = raw_follow(raw, object,
                                     type->kind == KIND_PROXY ? raw->types->word.proxy_target
                                                              : raw->types->word.bound_target);
}
