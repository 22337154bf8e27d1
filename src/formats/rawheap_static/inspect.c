/* An object's fields, elements and entries, and the labels of its references. */
#include "formats/rawheap_static/inspect.h"

enum { DELETED_ENTRY = -2, RECENT_CLASSES = 256, DEEPEST_SUBCLASS = 64 };

/* An object with its classes. */
typedef struct {
    const Heap *heap;
    const Static *dump;
    Item item;
    const Layout *class;  /* that it is an instance of */
    const Layout *itself; /* that it is; id 0 unless it is a class */
} Subject;

static Subject subject_of(const Heap *heap, Object object)
{
    const Static *dump = heap->reader_state;
    Item item = static_item(dump, object);
    return (Subject){heap, dump, item, static_layout(dump, item.class_id), static_layout(dump, item.id)};
}

static Cell part_cell(const Subject *subject, Part part)
{
    return static_cell(subject->dump, &subject->item.values, subject->class->parts[part]);
}

static Subject follow(const Subject *subject, Part part)
{
    return subject_of(subject->heap, static_target(subject->dump, part_cell(subject, part)));
}

/* One of a class's names, statics first. NULL if it has none. */
static const char *name_at(const Heap *heap, const Layout *layout, uint64_t position)
{
    const Static *dump = heap->reader_state;
    uint64_t at = layout->first_name + position;
    return at < dump->name_count && dump->names[at] ? heap_name(heap, dump->names[at]) : NULL;
}

static Link link_of_field(LinkKind kind, const char *name, uint32_t index)
{
    return name ? link_named(kind, name) : link_indexed(kind, index);
}

static Link link_of_static(const Subject *subject, uint32_t index)
{
    const Layout *layout = subject->itself;
    return link_of_field(LINK_PROPERTY,
                         index < layout->static_count ? name_at(subject->heap, layout, index) : NULL, index);
}

static Link link_of_value(const Subject *subject, uint32_t index)
{
    const Layout *class = subject->class;
    if (subject->item.tag == TAG_ARRAY)
        return link_indexed(LINK_ELEMENT, index);
    LinkKind kind = subject->itself->id          ? LINK_INTERNAL
                    : class->kind == KIND_LAMBDA ? LINK_VARIABLE
                                                 : LINK_PROPERTY;
    return link_of_field(
        kind, index < class->field_count ? name_at(subject->heap, class, class->static_count + index) : NULL,
        index);
}

/* `index` gets the position among the object's own values, or NO_FIELD. */
static Link link_of_ref(const Subject *subject, Object object, RefId ref, uint32_t *index)
{
    uint32_t ordinal = heap_ordinal(subject->heap, object, ref), found;
    Values statics = static_statics(subject->itself);
    *index = NO_FIELD;
    if (static_find_reference(subject->dump, &subject->item.values, &ordinal, index))
        return link_of_value(subject, *index);
    if (static_find_reference(subject->dump, &statics, &ordinal, &found))
        return link_of_static(subject, found);
    return heap_target(subject->heap, ref) == static_find(subject->dump, subject->item.class_id)
               ? link_named(LINK_PROTOTYPE, NULL)
               : link_named(LINK_INTERNAL, "superclass");
}

/* A container's contents. A set has those of its map. */
typedef struct {
    Subject data, buckets;
    Kind kind;
    uint64_t used;  /* elements, or entries with the deleted ones */
    int64_t length; /* or NO_INDEX */
} Contents;

static int64_t read_count(const Subject *subject, Part part, uint64_t most)
{
    Cell cell = part_cell(subject, part);
    return cell.type == TYPE_INT ? (int64_t)MIN(cell.bits, most) : NO_INDEX;
}

static bool is_container(const Subject *subject)
{
    return subject->item.tag == TAG_INSTANCE && subject->class->parts[PART_DATA] != NO_FIELD;
}

static Contents contents_of(const Subject *container)
{
    Kind kind = container->class->kind;
    Subject owner = kind == KIND_SET ? follow(container, PART_DATA) : *container;
    Contents contents = {follow(&owner, PART_DATA), follow(&owner, PART_BUCKETS), kind};
    uint64_t room = contents.data.item.values.count / (kind == KIND_ARRAY ? 1 : 2);
    contents.used = (uint64_t)MAX(read_count(&owner, kind == KIND_ARRAY ? PART_LENGTH : PART_USED, room), 0);
    contents.length = read_count(&owner, PART_LENGTH, contents.used);
    return contents;
}

static Value value_at(const Subject *subject, uint64_t index)
{
    return static_value(subject->dump, static_cell(subject->dump, &subject->item.values, index));
}

/* What position `index` of the data array is to the container. A map's ends with pointers of its own. */
static Link link_in_contents(const Contents *contents, uint64_t index)
{
    if (contents->kind == KIND_ARRAY)
        return link_indexed(LINK_ELEMENT, (int64_t)index);
    if (index / 2 >= contents->used)
        return link_named(LINK_INTERNAL, "table");
    if (contents->kind == KIND_SET || index % 2 == 0)
        return link_named(LINK_MEMBER, NULL);
    return link_entry(value_at(&contents->data, index - 1));
}

Link static_link(const Heap *heap, const Hop *hop)
{
    Subject owner = subject_of(heap, hop->owner);
    uint32_t field, index;
    Link own = link_of_ref(&owner, hop->owner, hop->first, &field);
    if (hop->owner == hop->holder)
        return own;
    Subject holder = subject_of(heap, hop->holder);
    link_of_ref(&holder, hop->holder, hop->last, &index);
    if (index == NO_FIELD)
        return link_named(LINK_INTERNAL, "class of its storage");
    if (!is_container(&owner) || field != owner.class->parts[PART_DATA])
        return own; /* an iterator, say, that looks into another object's storage */
    Contents contents = contents_of(&owner);
    return holder.item.id == contents.data.item.id ? link_in_contents(&contents, index)
                                                   : link_named(LINK_INTERNAL, "table");
}

static Field make_value(const void *subject, size_t index)
{
    return (Field){link_of_value(subject, (uint32_t)index), value_at(subject, index)};
}

static Field make_raw_value(const void *context, size_t index)
{
    const Subject *subject = context;
    return (Field){link_of_value(subject, (uint32_t)index),
                   static_raw_value(subject->dump, static_cell(subject->dump, &subject->item.values, index))};
}

static Field make_entry(const void *context, size_t entry)
{
    const Contents *contents = context;
    size_t index = contents->kind == KIND_ARRAY ? entry : 2 * entry + (contents->kind == KIND_MAP);
    return (Field){link_in_contents(contents, index), value_at(&contents->data, index)};
}

static void offer_contents(const Subject *container, FieldWindow *window)
{
    Contents contents = contents_of(container);
    if ((uint64_t)contents.length == contents.used) {
        window_offer_run(window, contents.used, make_entry, &contents);
        return;
    }
    size_t before = window->count;
    for (uint64_t entry = 0; entry < contents.used; entry++) {
        if (contents.length != NO_INDEX && window->count >= window->end) {
            window->count = MAX(window->count, before + (size_t)contents.length);
            return;
        }
        Cell next = static_cell(container->dump, &contents.buckets.item.values, 2 * entry + 1);
        Field field = window->count < window->first ? (Field){0} : make_entry(&contents, entry);
        if ((int32_t)next.bits != DELETED_ENTRY)
            window_offer(window, field.link, field.value);
    }
}

static void offer_statics(const Subject *class, bool raw, FieldWindow *window)
{
    Values statics = static_statics(class->itself);
    Cursor cursor = {.bytes = class->dump->file, .at = statics.start.offset};
    for (uint32_t index = 0; index < statics.count && !cursor.overrun; index++) {
        Cell cell = static_next_cell(&cursor, statics.type);
        window_offer(window, link_of_static(class, index),
                     raw ? static_raw_value(class->dump, cell) : static_value(class->dump, cell));
    }
}

static void offer_object(const Subject *subject, Link link, uint32_t id, FieldWindow *window)
{
    Object object = static_find(subject->dump, id);
    if (object != NO_OBJECT)
        window_offer(window, link, value_object(object));
}

/* A subclass of a container lists its own fields too, which come before the inherited ones. */
static uint32_t fields_before_parts(const Subject *container)
{
    const Layout *layout = container->class;
    for (size_t depth = 0; depth < DEEPEST_SUBCLASS; depth++) {
        const Layout *super = static_layout(container->dump, layout->super_id);
        if (super->kind != layout->kind)
            break;
        layout = super;
    }
    return container->item.values.count - MIN(layout->field_count, container->item.values.count);
}

void static_fields(const Heap *heap, Object object, bool raw, FieldWindow *window)
{
    Subject subject = subject_of(heap, object);
    offer_statics(&subject, raw, window);
    if (raw) {
        window_offer_run(window, subject.item.values.count, make_raw_value, &subject);
    } else if (is_container(&subject)) {
        window_offer_run(window, fields_before_parts(&subject), make_value, &subject);
        offer_contents(&subject, window);
    } else if (!subject.itself->id) {
        window_offer_run(window, subject.item.values.count, make_value, &subject);
    }
    offer_object(&subject, link_named(LINK_INTERNAL, "superclass"), subject.itself->super_id, window);
    if (raw || (subject.item.tag == TAG_INSTANCE && !subject.itself->id))
        offer_object(&subject, link_named(LINK_PROTOTYPE, NULL), subject.item.class_id, window);
}

/* In UTF-16 units, as the program counts. */
static int64_t string_length(Bytes text)
{
    int64_t length = 0;
    for (size_t at = 0; at < text.size; at++)
        length += ((text.data[at] & 0xc0) != 0x80) + (text.data[at] >= 0xf0);
    return length;
}

static int64_t length_of(const Subject *subject)
{
    if (subject->item.tag == TAG_STRING)
        return string_length(subject->item.text);
    if (subject->item.tag == TAG_ARRAY)
        return subject->item.values.count;
    return is_container(subject) ? contents_of(subject).length : NO_INDEX;
}

void static_outline(const Heap *heap, Object object, Outline *outline)
{
    Subject subject = subject_of(heap, object);
    outline->length = length_of(&subject);
}

static uint32_t find_name(const Heap *heap, const Layout *layout, uint32_t first, uint32_t count,
                          const char *name)
{
    for (uint32_t index = 0; index < MIN(count, UINT16_MAX); index++)
        if (g_strcmp0(name_at(heap, layout, (uint64_t)first + index), name) == 0)
            return index;
    return NO_FIELD;
}

/* What is no instance field: a class's static, or a length. */
static Value read_other(const Heap *heap, Object object, const char *name)
{
    Subject subject = subject_of(heap, object);
    Values statics = static_statics(subject.itself);
    uint32_t index = find_name(heap, subject.itself, 0, subject.itself->static_count, name);
    if (index != NO_FIELD)
        return static_value(subject.dump, static_cell(subject.dump, &statics, index));
    int64_t length = g_str_equal(name, "length") ? length_of(&subject) : NO_INDEX;
    return length == NO_INDEX ? (Value){.kind = VALUE_ABSENT} : value_integer(length);
}

void static_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                          Value *values)
{
    const Static *dump = heap->reader_state;
    struct {
        uint32_t class_id, field;
    } recent[RECENT_CLASSES];
    size_t mask = count > 1 ? RECENT_CLASSES - 1 : 0;
    memset(recent, 0xff, (mask + 1) * sizeof *recent);
    bool wants_length = g_str_equal(name, "length");
    for (size_t i = 0; i < count; i++) {
        Item item = static_item(dump, objects[i]);
        size_t known = item.class_id / 2 & mask;
        if (recent[known].class_id != item.class_id) {
            const Layout *layout = static_layout(dump, item.class_id);
            recent[known].class_id = item.class_id;
            recent[known].field = find_name(heap, layout, layout->static_count, layout->field_count, name);
        }
        Role role = heap_role(heap, objects[i]);
        if (role == ROLE_CLASS || role == ROLE_GLOBAL || (wants_length && recent[known].field == NO_FIELD))
            values[i] = read_other(heap, objects[i], name);
        else if (recent[known].field == NO_FIELD)
            values[i] = (Value){.kind = VALUE_ABSENT};
        else
            values[i] = static_value(dump, static_cell(dump, &item.values, recent[known].field));
    }
}
