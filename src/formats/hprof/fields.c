/* An object's fields, elements and entries with their values. */
#include "formats/hprof/android.h"
#include "formats/hprof/inspect.h"

typedef struct {
    const Java *java;
    const Body *array;
} Elements;

static Field make_element(const void *context, size_t index)
{
    const Elements *elements = context;
    return (Field){link_indexed(LINK_ELEMENT, (int64_t)index),
                   java_element(elements->java, elements->array, index)};
}

static Field make_entry(const void *context, size_t index)
{
    const Entries *entries = context;
    const Container *container = entries->container;
    Entry entry = entries_at(entries, index);
    if (container->role == ROLE_MAP)
        return (Field){hprof_link_of_entry(container->java, entry.key), entry.value};
    return (Field){container->role == ROLE_SET ? link_named(LINK_MEMBER, NULL)
                                               : link_indexed(LINK_ELEMENT, (int64_t)index),
                   entry.value};
}

static void offer_slots(const Heap *heap, const Body *body, bool folded, bool raw, FieldWindow *window)
{
    const Java *java = heap->reader_state;
    for (SlotId id = body->slots; id; id = java_next_slot(java, id)) {
        const Slot *slot = java_slot(java, id);
        bool of_the_vm = slot->link == LINK_INTERNAL && slot->marks == REF_POOR;
        if ((folded && slot->hidden) || (!raw && of_the_vm))
            continue;
        if (window->count >= window->first && window->count < window->end)
            window_offer(window, hprof_link_of_slot(heap, body, id), java_slot_value(java, body, id));
        else
            window->count++;
    }
}

void hprof_fields(const Heap *heap, Object object, bool raw, FieldWindow *window)
{
    const Java *java = heap->reader_state;
    Body body = java_body(java, object);
    Container container;
    bool folded = !raw && container_open(&container, java, object);
    offer_slots(heap, &body, folded, raw, window);
    /* An array that was written without its values has only a length, which may be anything. */
    window_offer_run(window, MIN(body.length, body.values.size), make_element, &(Elements){java, &body});
    if (folded) {
        Entries entries = entries_open(&container);
        window_offer_run(window, entries.count, make_entry, &entries);
        entries_close(&entries);
    }
    if (body.tag != TAG_CLASS && body.layout->object < java->count)
        window_offer(window, link_to_class(), value_object(body.layout->object));
    const char *space = android_space(java, object);
    if (space)
        window_offer(window, link_named(LINK_INTERNAL, space), value_boolean(true));
}

void hprof_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                         Value *values)
{
    enum { RECENT = 64 };
    struct {
        SlotId chain, slot;
    } recent[RECENT] = {{0}};
    const Java *java = heap->reader_state;
    for (size_t i = 0; i < count; i++) {
        /* Most objects lack the field, and their class says so without a look at the dump. */
        const Layout *layout = java_layout(java, objects[i]);
        SlotId chain = layout->object == objects[i] ? layout->statics : layout->fields;
        if (recent[chain % RECENT].chain != chain) {
            recent[chain % RECENT].chain = chain;
            recent[chain % RECENT].slot = java_slot_named(java, chain, name);
        }
        SlotId slot = recent[chain % RECENT].slot;
        Body body = slot ? java_body(java, objects[i]) : (Body){0};
        values[i] = slot && !body.slots ? (Value){VALUE_UNKNOWN} : java_slot_value(java, &body, slot);
    }
}

void hprof_outline(const Heap *heap, Object object, Outline *outline)
{
    const Java *java = heap->reader_state;
    Body body = java_body(java, object);
    Container container;
    if (body.type)
        outline->length = body.length;
    else if (heap_role(heap, object) == ROLE_STRING)
        outline->length = java_text_length(java, object);
    else if (container_open(&container, java, object))
        outline->length = (int64_t)container_size(&container);
}
