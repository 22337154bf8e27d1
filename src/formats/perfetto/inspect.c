#include "formats/perfetto/inspect.h"

static Link link_of_place(const Heap *heap, Place place)
{
    const Columns *columns = columns_of(heap);
    FieldRow field = columns_field(columns, place.slot);
    LinkKind kind = MIN(field.kind, LINK_INTERNAL);
    return field.name ? link_named(kind, heap_name(heap, field.name))
                      : link_indexed(kind, place.slot - columns_slots(columns, place.holder).begin);
}

static Place place_of_ref(const Heap *heap, Object holder, RefId ref)
{
    const Columns *columns = columns_of(heap);
    return (Place){holder, ref < columns->ref_count ? columns->ref_slots[ref] : UINT32_MAX};
}

Link perfetto_link(const Heap *heap, const Hop *hop)
{
    Place first = place_of_ref(heap, hop->owner, hop->first);
    if (hop->owner == hop->holder || !is_collection(heap, hop->owner) ||
        columns_field(columns_of(heap), first.slot).use == FIELD_ORDINARY)
        return link_of_place(heap, first);
    return contents_link(heap, hop->owner, place_of_ref(heap, hop->holder, hop->last));
}

typedef struct {
    const Heap *heap;
    Object object;
    const GArray *contents;
} Listing;

static Field make_slot(const void *context, size_t index)
{
    const Listing *listing = context;
    const Columns *columns = columns_of(listing->heap);
    Place place = {listing->object, columns_slots(columns, listing->object).begin + (uint32_t)index};
    return (Field){link_of_place(listing->heap, place), slot_value(columns, place.slot)};
}

static Field make_content(const void *context, size_t index)
{
    const Listing *listing = context;
    Place place = g_array_index(listing->contents, Place, index);
    return (Field){contents_link(listing->heap, listing->object, place),
                   slot_value(columns_of(listing->heap), place.slot)};
}

/* Leaves out the library's own fields, but not those of a subclass. */
static void offer_collection(Listing *listing, FieldWindow *window)
{
    const Columns *columns = columns_of(listing->heap);
    Span span = columns_slots(columns, listing->object);
    for (uint32_t at = span.begin; at < span.end; at++) {
        Field field = make_slot(listing, at - span.begin);
        if (columns_field(columns, at).use == FIELD_ORDINARY)
            window_offer(window, field.link, field.value);
    }
    g_autoptr(GArray) contents = contents_list(listing->heap, listing->object);
    listing->contents = contents;
    window_offer_run(window, contents->len, make_content, listing);
}

static const char *name_of_number(Number number)
{
    return number_field_names[MIN(number.field, NUMBER_FIELDS - 1)];
}

void perfetto_fields(const Heap *heap, Object object, bool raw, FieldWindow *window)
{
    const Columns *columns = columns_of(heap);
    Span numbers = columns_numbers(columns, object), slots = columns_slots(columns, object);
    for (uint32_t at = numbers.begin; at < numbers.end; at++)
        window_offer(window, link_named(LINK_PROPERTY, name_of_number(columns->numbers[at])),
                     value_integer(columns->numbers[at].value));
    Listing listing = {heap, object};
    if (!raw && is_collection(heap, object))
        offer_collection(&listing, window);
    else
        window_offer_run(window, slots.end - slots.begin, make_slot, &listing);
}

/* Saves comparing texts. Equal texts have one id, so once a name has matched no other can. */
typedef struct {
    const char *name;
    NameId matching, differing[64];
} NameTest;

static bool has_wanted_name(const Heap *heap, NameTest *test, NameId name)
{
    if (test->matching)
        return name == test->matching;
    NameId *differing = &test->differing[name % G_N_ELEMENTS(test->differing)];
    if (!name || *differing == name)
        return false;
    if (g_str_equal(heap_name(heap, name), test->name))
        test->matching = name;
    else
        *differing = name;
    return test->matching != 0;
}

static Value read_property(const Heap *heap, NameTest *test, Object object)
{
    const Columns *columns = columns_of(heap);
    Span slots = heap_class_of(heap, object)->tag == BARE_ARRAY ? (Span){0} : columns_slots(columns, object);
    for (uint32_t at = slots.begin; at < slots.end; at++)
        if (has_wanted_name(heap, test, columns_field(columns, at).name))
            return slot_value(columns, at);
    return (Value){.kind = VALUE_ABSENT};
}

static Value read_number(const Columns *columns, Object object, NumberField field)
{
    Span numbers = columns_numbers(columns, object);
    for (uint32_t at = numbers.begin; at < numbers.end; at++)
        if (columns->numbers[at].field == field)
            return value_integer(columns->numbers[at].value);
    return (Value){.kind = VALUE_ABSENT};
}

void perfetto_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                            Value *values)
{
    NameTest test = {name};
    NumberField number = 0;
    while (number < NUMBER_FIELDS && !g_str_equal(name, number_field_names[number]))
        number++;
    for (size_t i = 0; i < count; i++) {
        values[i] = read_property(heap, &test, objects[i]);
        if (values[i].kind == VALUE_ABSENT && number < NUMBER_FIELDS)
            values[i] = read_number(columns_of(heap), objects[i], number);
    }
}

/* An array of primitives has no slots, and so no known length. */
void perfetto_outline(const Heap *heap, Object object, Outline *outline)
{
    Span slots = columns_slots(columns_of(heap), object);
    if (slots.begin == slots.end)
        return;
    if (heap_class_of(heap, object)->tag == BARE_ARRAY) {
        outline->length = slots.end - slots.begin;
    } else if (is_collection(heap, object)) {
        g_autoptr(GArray) contents = contents_list(heap, object);
        outline->length = contents->len;
    }
}
