/* Labels references: first finds the slot or the element, then asks what that is to the container that owns
 * it. */
#include "formats/hprof/inspect.h"

/* Where a reference lies in its holder. With neither a slot nor an index, it is the one to the class. */
typedef struct {
    Body body;
    SlotId slot;
    int64_t index;
} Place;

static SlotId slot_of_reference(const Java *java, const Body *body, uint32_t ordinal)
{
    for (SlotId id = body->slots; id; id = java_next_slot(java, id)) {
        const Slot *slot = java_slot(java, id);
        if (slot->type == TYPE_OBJECT &&
            java_target(java, body, body->values.size - slot->from_end) != NO_OBJECT && ordinal-- == 0)
            return id;
    }
    return 0;
}

static int64_t index_of_reference(const Java *java, Object object, const Body *array, uint32_t ordinal)
{
    unsigned id_size = java->dialect.id_size;
    Waypoint from = waypoint_before_ref(java->waypoints, (Waypoint){.object = object}, ordinal);
    for (uint64_t index = from.index; index < array->values.size / id_size; index++)
        if (java_target(java, array, index * id_size) != NO_OBJECT && from.ordinal++ == ordinal)
            return (int64_t)index;
    return NO_INDEX;
}

static Place find_place(const Heap *heap, Object holder, RefId ref)
{
    const Java *java = heap->reader_state;
    uint32_t ordinal = heap_ordinal(heap, holder, ref);
    Place place = {java_body(java, holder), .index = NO_INDEX};
    if (place.body.tag == TAG_OBJECT_ARRAY)
        place.index = index_of_reference(java, holder, &place.body, ordinal);
    else
        place.slot = slot_of_reference(java, &place.body, ordinal);
    return place;
}

/* A field that a subclass hides goes by its class's name as well. */
Link hprof_link_of_slot(const Heap *heap, const Body *body, SlotId id)
{
    Java *java = heap->reader_state;
    const Slot *slot = java_slot(java, id);
    Link link = link_named(MIN(slot->link, LINK_INTERNAL), java_slot_name(java, id));
    if (java_slot_named(java, body->slots, link.name) != id) {
        g_autofree char *qualified = g_strconcat(heap_name(heap, slot->declarer), ".", link.name, NULL);
        pthread_mutex_lock(&java->lock);
        link.name = g_string_chunk_insert_const(java->qualified_names, qualified);
        pthread_mutex_unlock(&java->lock);
    }
    return link;
}

/* A boxed key reads as its number. */
Link hprof_link_of_entry(const Java *java, Value key)
{
    Link link = link_entry(key);
    if (java_is(java, as_object(key), TRAIT_BOX)) {
        Body box = java_body(java, key.object);
        link.key = java_part(java, &box, PART_VALUE);
    }
    return link;
}

static Link link_of_place(const Heap *heap, const Place *place)
{
    const Java *java = heap->reader_state;
    const Layout *layout = place->body.layout;
    if (place->slot && layout->form == FORM_INLINE) {
        bool value = place->slot == layout->parts[PART_VALUE],
             second = place->slot == layout->parts[PART_NEXT];
        if (value && layout->role == ROLE_MAP)
            return hprof_link_of_entry(java, java_part(java, &place->body, PART_KEY));
        if (value || second || place->slot == layout->parts[PART_KEY])
            return layout->role == ROLE_ARRAY ? link_indexed(LINK_ELEMENT, second)
                                              : link_named(LINK_MEMBER, NULL);
    }
    if (place->slot)
        return hprof_link_of_slot(heap, &place->body, place->slot);
    return place->index == NO_INDEX ? link_to_class() : link_indexed(LINK_ELEMENT, place->index);
}

static Link link_in_array(const Container *container, uint32_t index)
{
    if (container->role == ROLE_ARRAY)
        return link_indexed(LINK_ELEMENT, ((int64_t)index + container->array.length - container->start) %
                                              MAX(container->array.length, 1));
    Value key = container_key_at(container, index);
    if (key.kind == VALUE_ABSENT)
        return link_named(LINK_MEMBER, NULL);
    return container->in_keys ? link_named(LINK_INTERNAL, "value")
                              : hprof_link_of_entry(container->java, key);
}

static Link link_in_node(const Container *container, Object node, const Place *place)
{
    const Java *java = container->java;
    const SlotId *parts = place->body.layout->parts;
    bool is_node = place->body.layout->form == FORM_NODE;
    if (is_node && place->slot == parts[PART_KEY])
        return link_named(LINK_MEMBER, NULL);
    if (!is_node || place->slot != parts[PART_VALUE] || container->in_keys)
        return link_named(LINK_INTERNAL, java_slot_name(java, place->slot));
    if (container->role == ROLE_ARRAY)
        return link_indexed(LINK_ELEMENT, container_position(container, node));
    return hprof_link_of_entry(java, java_part(java, &place->body, PART_KEY));
}

Link hprof_link(const Heap *heap, const Hop *hop)
{
    const Java *java = heap->reader_state;
    Place last = find_place(heap, hop->holder, hop->last);
    if (hop->owner == hop->holder || (!last.slot && last.index == NO_INDEX))
        return link_of_place(heap, &last);

    /* What holds another's storage, as an iterator does, holds all of it through one field. */
    Place first = find_place(heap, hop->owner, hop->first);
    Container container;
    if (!java_slot(java, first.slot)->hidden || !container_open(&container, java, hop->owner))
        return link_of_place(heap, &first);
    if (last.slot)
        return link_in_node(&container, hop->holder, &last);
    return form_is_flat(container.form) ? link_in_array(&container, (uint32_t)last.index)
                                        : link_named(LINK_INTERNAL, "table");
}
