/* Labels references: first finds the slot, then asks what that slot is to the object that owns it. */
#include "formats/dart/inspect.h"

/* False unless the first slot is a shape that fits the record. */
static bool read_shape(const Dart *dart, const Record *record, uint64_t *names)
{
    if (record->layout->kind != KIND_RECORD || record->slot_count == 0)
        return false;
    Value shape = dart_slot_value(dart, record, 0);
    *names = (uint64_t)shape.integer >> SHAPE_FIELD_BITS;
    return shape.kind == VALUE_INTEGER &&
           (uint64_t)shape.integer % MOST_RECORD_FIELDS == record->slot_count - 1;
}

bool dart_record_has_shape(const Dart *dart, const Record *record)
{
    uint64_t names;
    return read_shape(dart, record, &names);
}

static Link link_in_record(const Heap *heap, const Record *record, uint64_t names, uint64_t slot)
{
    const Dart *dart = heap->reader_state;
    if (slot == 0)
        return link_named(LINK_INTERNAL, "shape");
    uint64_t key = dart_field_key(names, record->slot_count - 1 - slot);
    const Keyed *name = keyed_find(dart->record_names, dart->record_name_count, key);
    if (name)
        return link_named(LINK_PROPERTY, heap_name(heap, name->item));
    bool named_elsewhere = names && dart->record_name_count == 0;
    return slot <= NAMED_POSITIONS && !named_elsewhere ? link_named(LINK_PROPERTY, dart_positions[slot - 1])
                                                       : link_indexed(LINK_PROPERTY, (int64_t)slot);
}

Link dart_link_of_slot(const Heap *heap, const Record *record, uint64_t slot)
{
    const Dart *dart = heap->reader_state;
    const Layout *layout = record->layout;
    const Slot *meaning = dart_slot(dart, layout, slot);
    LinkKind kind = MIN(meaning->link, LINK_INTERNAL);
    uint64_t names;
    if (slot < record->slot_count && read_shape(dart, record, &names))
        return link_in_record(heap, record, names, slot);
    if (kind == LINK_SCOPE) {
        /* A method that was torn off holds its receiver where other closures hold a context. */
        Record target = dart_record(dart, dart_target(dart, record, slot));
        bool receiver = layout->kind == KIND_CLOSURE && target.layout->kind != KIND_CONTEXT &&
                        dart_value(&target).kind == VALUE_OBJECT;
        return receiver ? link_named(LINK_TARGET, "bound this") : link_named(LINK_SCOPE, NULL);
    }
    if (meaning->name)
        return link_named(kind, heap_name(heap, meaning->name));
    if (slot < layout->slot_count)
        return link_indexed(kind, (int64_t)slot);
    Link link = link_indexed(kind, (int64_t)(slot - layout->slot_count));
    link.name = layout->kind == KIND_ISOLATE ? "stack or VM slot" : NULL;
    return link;
}

/* What a slot of a container's storage is to the container. */
static Link link_in_container(const Dart *dart, Kind container, const Record *holder, uint64_t slot,
                              Link inner)
{
    const Layout *layout = holder->layout;
    if (layout->kind == KIND_HASH_ENTRY || layout->kind == KIND_WEAK_PROPERTY) {
        if (slot == layout->parts[PART_KEY])
            return link_named(LINK_MEMBER, NULL);
        if (slot == layout->parts[PART_VALUE])
            return link_entry(dart_slot_value(dart, holder, layout->parts[PART_KEY]));
    } else if (inner.kind == LINK_ELEMENT) {
        if (container == KIND_GROWABLE)
            return inner;
        if (container == KIND_MAP && inner.index % 2 == 1)
            return link_entry(dart_slot_value(dart, holder, slot - 1));
        if (container == KIND_MAP || container == KIND_SET)
            return link_named(LINK_MEMBER, NULL);
    }
    inner.kind = LINK_INTERNAL;
    return inner;
}

Link dart_link(const Heap *heap, const Hop *hop)
{
    const Dart *dart = heap->reader_state;
    Record owner = dart_record(dart, hop->owner);
    uint64_t field = dart_slot_of_ref(dart, &owner, heap_ordinal(heap, hop->owner, hop->first));
    Link own = dart_link_of_slot(heap, &owner, field);
    if (hop->owner == hop->holder)
        return own;

    Record holder = dart_record(dart, hop->holder);
    uint64_t slot = dart_slot_of_ref(dart, &holder, heap_ordinal(heap, hop->holder, hop->last));
    Link inner = dart_link_of_slot(heap, &holder, slot);
    Role role = heap_role(heap, hop->owner);
    if (owner.layout->kind == KIND_FUTURE && holder.layout->kind == KIND_LISTENER)
        return inner.kind == LINK_REACTION ? link_named(LINK_REACTION, NULL)
                                           : link_named(LINK_INTERNAL, inner.name);
    if (field == owner.layout->parts[PART_DATA] &&
        (role == ROLE_ARRAY || role == ROLE_MAP || role == ROLE_SET))
        return link_in_container(dart, owner.layout->kind, &holder, slot, inner);
    return own; /* an iterator, say, that looks into another object's storage */
}
