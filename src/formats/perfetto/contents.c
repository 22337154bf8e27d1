#include "formats/perfetto/contents.h"

/* Walks of more steps are remembered. */
enum { LONG_WALK = 4096 };
/* How far into a collection or a node its own fields are looked for. */
enum { MOST_OWN_SLOTS = 256 };

Value slot_value(const Columns *columns, uint32_t slot)
{
    if (slot >= columns->slot_count)
        return (Value){.kind = VALUE_UNKNOWN};
    if (columns->slots[slot].target == SLOT_NULL)
        return (Value){.kind = VALUE_NULL};
    Value value = value_object(slot_object(columns->slots[slot], columns->count));
    value.weak = value.kind == VALUE_OBJECT && !ref_keeps_alive(columns->slots[slot].target);
    return value;
}

/* UINT32_MAX if it has none. */
static uint32_t find_slot(const Columns *columns, Object object, bool (*has_use)(FieldUse))
{
    Span span = columns_slots(columns, object);
    for (uint32_t at = span.begin; at < span.end && at - span.begin < MOST_OWN_SLOTS; at++)
        if (has_use(columns_field(columns, at).use))
            return at;
    return UINT32_MAX;
}

static bool is_store(FieldUse use)
{
    return use == FIELD_STORE;
}

bool is_collection(const Heap *heap, Object object)
{
    return role_is_container(heap_role(heap, object)) && heap_class_of(heap, object)->tag != BARE_ARRAY &&
           find_slot(columns_of(heap), object, is_store) != UINT32_MAX;
}

/* The nodes of weak maps are references to their keys. */
static bool is_key(FieldUse use)
{
    return use == FIELD_KEY || use == FIELD_REFERENT;
}

static Link link_in_array(const Heap *heap, Object collection, Place place)
{
    const Columns *columns = columns_of(heap);
    const Class *class = heap_class_of(heap, collection);
    uint32_t index = place.slot - columns_slots(columns, place.holder).begin;
    if (class->role == ROLE_ARRAY)
        return link_indexed(LINK_ELEMENT, class->tag == BY_INDEX ? (int64_t)index : NO_INDEX);
    if (class->role == ROLE_SET || (class->tag == IN_PAIRS && index % 2 == 0))
        return link_named(LINK_MEMBER, NULL);
    return link_entry(class->tag == IN_PAIRS ? slot_value(columns, place.slot - 1)
                                             : (Value){.kind = VALUE_UNKNOWN});
}

Link contents_link(const Heap *heap, Object collection, Place place)
{
    const Columns *columns = columns_of(heap);
    FieldRow field = columns_field(columns, place.slot);
    Role role = heap_role(heap, collection);
    if (field.kind == LINK_ELEMENT)
        return link_in_array(heap, collection, place);
    if (is_key(field.use))
        return link_named(LINK_MEMBER, NULL);
    if (field.use == FIELD_VALUE && role == ROLE_MAP)
        return link_entry(slot_value(columns, find_slot(columns, place.holder, is_key)));
    if (field.use == FIELD_VALUE && role == ROLE_ARRAY)
        return link_indexed(LINK_ELEMENT, NO_INDEX);
    return link_named(LINK_INTERNAL, field.name ? heap_name(heap, field.name) : NULL);
}

/* A map's entry counts even if its value is null, unless there is no key either. */
static bool is_content(const Heap *heap, Object collection, Place place)
{
    Link link = contents_link(heap, collection, place);
    bool null = slot_value(columns_of(heap), place.slot).kind == VALUE_NULL;
    if (heap_role(heap, collection) == ROLE_MAP)
        return link.kind == LINK_ENTRY && (!null || link.key.kind == VALUE_OBJECT);
    return link.kind != LINK_INTERNAL && !null;
}

/* Depth first, with a stack of the next slot to visit in each holder. Returns the number of steps. */
static size_t walk(const Heap *heap, Object collection, GArray *contents)
{
    const Columns *columns = columns_of(heap);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(Place));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_append_vals(stack, &(Place){collection, columns_slots(columns, collection).begin}, 1);
    size_t steps = 0;
    for (; stack->len > 0; steps++) {
        Place *top = &g_array_index(stack, Place, stack->len - 1);
        Place place = {top->holder, top->slot++};
        if (place.slot >= columns_slots(columns, place.holder).end) {
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        FieldRow field = columns_field(columns, place.slot);
        Object target = slot_object(columns->slots[place.slot], columns->count);
        bool leads_on = field.kind == LINK_ELEMENT || field.use == FIELD_STORE || field.use == FIELD_NEXT;
        if (leads_on && target != NO_OBJECT && heap_role(heap, target) == ROLE_STORAGE) {
            if (g_hash_table_add(seen, GUINT_TO_POINTER(target)))
                g_array_append_vals(stack, &(Place){target, columns_slots(columns, target).begin}, 1);
        } else if (place.holder != collection && is_content(heap, collection, place)) {
            g_array_append_val(contents, place);
        }
    }
    return steps;
}

GArray *contents_list(const Heap *heap, Object collection)
{
    const Inspector *inspector = heap->reader_state;
    GArray *contents = walk_cache_find(inspector->long_walks, collection);
    if (contents)
        return contents;
    contents = g_array_new(false, false, sizeof(Place));
    if (walk(heap, collection, contents) > LONG_WALK)
        walk_cache_add(inspector->long_walks, collection, contents);
    return contents;
}
