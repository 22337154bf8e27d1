/* Labels references: first finds the word, then asks what that word is to the object that owns it. */
#include "formats/rawheap/inspect.h"
#include "formats/rawheap/references.h"

enum { EXPORT_NAME_WORD = 1, EXPORT_SLOT_OFFSET = 24 };

Link link_of_key(const Heap *heap, uint64_t key, size_t position)
{
    const Raw *raw = heap->reader_state;
    Object string = raw_target(raw, key);
    NameId text = raw_text(raw, string);
    if (text)
        return link_named(LINK_PROPERTY, heap_name(heap, text));
    if (raw_type(raw, string)->kind == KIND_SYMBOL)
        return link_named(LINK_PROPERTY, "(symbol)");
    return link_indexed(LINK_PROPERTY, (int64_t)position);
}

Link link_of_export(const Heap *heap, Object module, size_t slot)
{
    const Raw *raw = heap->reader_state;
    Link link = link_indexed(LINK_EXPORT, (int64_t)slot);
    Body entries = raw_body(raw, raw_follow(raw, module, raw->types->word.export_entries));
    for (size_t i = 0; raw->dialect.version == 1 && i < body_slots(&entries); i++) {
        Object entry = raw_target(raw, body_slot(&entries, (slot + i) % body_slots(&entries)));
        if (entry != NO_OBJECT && bytes_le32(raw_body(raw, entry).bytes, EXPORT_SLOT_OFFSET) == slot) {
            NameId name = raw_text(raw, raw_follow(raw, entry, EXPORT_NAME_WORD));
            link.name = name ? heap_name(heap, name) : NULL;
            break;
        }
    }
    return link;
}

/* The property that lies in a word of the object or of its Properties array. */
static Link link_of_place(const Heap *heap, Object object, bool in_object, size_t word)
{
    const Raw *raw = heap->reader_state;
    Shape shape = shape_read(raw, raw_shape(raw, object));
    size_t first_inline = shape.first_inline ? shape.first_inline : raw_type(raw, object)->words;
    size_t inline_slots =
        shape.first_inline ? shape.inline_slots : raw_body(raw, object).words - first_inline;
    size_t property = in_object ? word - first_inline : word - FIRST_SLOT + inline_slots;
    return link_of_key(heap, property < shape.count ? body_slot(&shape.layout, 2 * property) : 0, property);
}

static Link link_of_scope_slot(const Raw *raw, size_t slot)
{
    size_t parent = raw->types->parent_slot;
    if (slot > parent + 1)
        return link_indexed(LINK_VARIABLE, (int64_t)(slot - parent - 2));
    if (slot == parent)
        return link_named(LINK_SCOPE, NULL);
    return link_named(LINK_INTERNAL, slot < parent ? "global environment" : "scope information");
}

static const char *target_name(const Raw *raw, const Type *type, size_t word)
{
    const Words *at = &raw->types->word;
    if (type->kind == KIND_BOUND)
        return word == at->bound_this        ? "bound this"
               : word == at->bound_target    ? "bound function"
               : word == at->bound_arguments ? "bound arguments"
                                             : NULL;
    bool target = (type->kind == KIND_PROXY && word == at->proxy_target) ||
                  (type->kind == KIND_WEAK_REF && word == at->weak_target);
    return target ? "target" : NULL;
}

Link link_of_word(const Heap *heap, Object object, size_t word)
{
    const Raw *raw = heap->reader_state;
    const Type *type = raw_type(raw, object);
    const Words *at = &raw->types->word;
    if (word == 0)
        return link_named(LINK_INTERNAL, "hidden class");
    if (type->array)
        return type->kind == KIND_SCOPE ? link_of_scope_slot(raw, word - FIRST_SLOT)
                                        : link_indexed(LINK_INTERNAL, (int64_t)(word - FIRST_SLOT));
    if (type->js_object) {
        size_t first_inline = shape_first_inline(raw_shape_bits(raw, raw_shape(raw, object)));
        if (word >= (first_inline ? first_inline : type->words))
            return link_of_place(heap, object, true, word);
    }
    if (type->role == ROLE_FUNCTION && word == at->scope)
        return link_named(LINK_SCOPE, NULL);
    if (type->kind == KIND_PROMISE && (word == at->on_fulfil || word == at->on_reject))
        return link_named(LINK_REACTION, NULL);
    const char *target = target_name(raw, type, word);
    if (target)
        return link_named(LINK_TARGET, target);
    if (word < NAMED_WORDS && type->fields[word])
        return link_named(LINK_INTERNAL, heap_name(heap, type->fields[word]));
    return link_indexed(LINK_INTERNAL, (int64_t)word);
}

/* The word of `storage` on the way to the hop's holder: the hop's own, or the one that leads to a box or
 * accessor. */
static size_t word_in_storage(const Heap *heap, const Hop *hop, Object storage)
{
    const Raw *raw = heap->reader_state;
    RefId ref = hop->holder == storage ? hop->last : heap_find_ref(heap, storage, hop->holder, 0);
    return ref == NO_REF ? 0 : raw_word_of_ref(raw, storage, heap_ordinal(heap, storage, ref));
}

Link link_of_dictionary_entry(const Heap *heap, Table *table, size_t entry, bool elements)
{
    uint64_t key = table_word(table, entry, 0);
    if (!elements)
        return link_of_key(heap, key, entry);
    /* An index of 2^31 or more is a double. */
    Value index = raw_value(heap->reader_state, key);
    if (index.kind == VALUE_REAL && index.real >= 0 && index.real <= UINT32_MAX)
        return link_indexed(LINK_ELEMENT, (int64_t)index.real);
    return link_indexed(LINK_ELEMENT, index.kind == VALUE_INTEGER ? index.integer : NO_INDEX);
}

static Link link_in_dictionary(const Heap *heap, Object dictionary, size_t word, bool elements)
{
    Table table = table_of_dictionary(heap->reader_state, dictionary);
    size_t offset = word - FIRST_SLOT - table.first, entry = offset / table.stride;
    if (entry >= table.used || offset % table.stride == 0)
        return link_named(LINK_INTERNAL, "property name");
    return link_of_dictionary_entry(heap, &table, entry, elements);
}

static Link link_in_node(const Heap *heap, const Hop *hop)
{
    const Raw *raw = heap->reader_state;
    Body node = raw_body(raw, hop->holder);
    size_t word = raw_word_of_ref(raw, hop->holder, heap_ordinal(heap, hop->holder, hop->last));
    return word == raw->types->word.node_value
               ? link_entry(raw_value(raw, body_word(&node, raw->types->word.node_key)))
               : link_named(LINK_MEMBER, NULL);
}

static Link link_in_collection(const Raw *raw, Object storage, size_t word, bool map)
{
    Table table = table_of_collection(raw, storage, map);
    size_t offset = word - FIRST_SLOT - table.first, entry = offset / table.stride;
    if (entry >= table.used)
        return link_named(LINK_INTERNAL, "table");
    if (offset % table.stride == 0)
        return link_named(LINK_MEMBER, NULL);
    return link_entry(raw_value(raw, table_word(&table, entry, 0)));
}

Link rawheap_link(const Heap *heap, const Hop *hop)
{
    const Raw *raw = heap->reader_state;
    const Words *at = &raw->types->word;
    size_t field = raw_word_of_ref(raw, hop->owner, heap_ordinal(heap, hop->owner, hop->first));
    Link own = link_of_word(heap, hop->owner, field);
    if (hop->owner == hop->holder)
        return own;
    if (heap_ordinal(heap, hop->holder, hop->last) == 0)
        return link_named(LINK_INTERNAL, "hidden class");
    if (own.kind != LINK_INTERNAL)
        return own;
    if (raw_type(raw, hop->holder)->kind == KIND_NODE)
        return link_in_node(heap, hop);

    const Type *type = raw_type(raw, hop->owner);
    Object storage = heap_target(heap, hop->first);
    size_t word = word_in_storage(heap, hop, storage);
    bool dictionary = raw_type(raw, storage)->kind == KIND_DICTIONARY;
    int64_t slot =
        raw_type(raw, storage)->array && word >= FIRST_SLOT ? (int64_t)(word - FIRST_SLOT) : NO_INDEX;
    if (type->js_object && field == at->properties)
        return dictionary ? link_in_dictionary(heap, storage, word, false)
                          : link_of_place(heap, hop->owner, false, word);
    if (type->js_object && field == at->elements)
        return dictionary ? link_in_dictionary(heap, storage, word, true) : link_indexed(LINK_ELEMENT, slot);
    if ((type->kind == KIND_MAP || type->kind == KIND_SET) && field == at->table)
        return link_in_collection(raw, storage, word, type->kind == KIND_MAP);
    if (type->kind == KIND_MODULE && field == at->exports && slot != NO_INDEX)
        return link_of_export(heap, hop->owner, (size_t)slot);
    /* The containers of @ohos.util have tables of their own, whose layout the dump does not describe. */
    if (type->js_object && field > at->elements && type->role == ROLE_ARRAY)
        return link_named(LINK_ELEMENT, NULL);
    if (type->js_object && field > at->elements && (type->role == ROLE_MAP || type->role == ROLE_SET))
        return link_named(type->role == ROLE_MAP ? LINK_ENTRY : LINK_MEMBER, NULL);
    own.index = slot;
    return own;
}
