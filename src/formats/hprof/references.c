/* The one pass that looks inside every object. An object's references are those of its slots or elements that
 * lead to an object of the dump, in their order, and then one to its class. links.c counts on that order. */
#include "formats/hprof/load.h"

#include "formats/storage.h"

enum { RECENT_CLASSES = 256 };

typedef struct {
    Load *load;
    WaypointLog *waypoints;
    Bitset *storage;
} Pass;

typedef struct {
    uint64_t id;
    uint32_t class;
} RecentClass;

static inline uint32_t class_of_record(const Load *load, Object object, uint64_t at, RecentClass *recent)
{
    const Java *java = &load->java;
    uint64_t rest = at + object_header_size(java->dialect.id_size);
    uint8_t tag = bytes_u8(java->file, at);
    if (tag == TAG_CLASS)
        return (uint32_t)(java_layout(java, object) - java->layouts);
    if (tag != TAG_INSTANCE && tag != TAG_OBJECT_ARRAY)
        return load->primitive_arrays[bytes_u8(java->file, rest + 4) % TYPE_COUNT];
    uint64_t id = read_id(java->file, tag == TAG_INSTANCE ? rest : rest + 4, java->dialect.id_size);
    RecentClass *known = &recent[address_region_slot(id, RECENT_CLASSES)];
    if (known->id != id)
        *known = (RecentClass){id, class_with_id(load, id)};
    return known->class;
}

Object load_classify(const Load *load, Object object)
{
    uint64_t at = object < load->java.count ? java_offset(&load->java, object) : 0;
    if (at && bytes_u8(load->java.file, at) == TAG_INSTANCE) {
        uint32_t class = class_of_record(load, object, at, (RecentClass[RECENT_CLASSES]){{0}});
        load->builder->class_ids[object] = g_array_index(load->classes, LoadedClass, class).instances;
    }
    return object;
}

void load_mark_lasting(const Load *load, Object object)
{
    ptrdiff_t class = java_layout(&load->java, object) - load->java.layouts;
    load->builder->class_ids[object] = g_array_index(load->classes, LoadedClass, class).lasting;
}

static inline void scan_slots(const Pass *pass, const Java *java, const Body *body, RefSink *sink)
{
    for (const Slot *slot = &java->slots[body->references]; slot != java->slots;
         slot = &java->slots[slot->next_reference]) {
        Object target = java_target(java, body, body->values.size - slot->from_end);
        if (target == NO_OBJECT)
            continue;
        sink_add(sink, target, slot->marks);
        if (slot->storage)
            storage_note(pass->storage, target);
    }
}

static inline void scan_elements(const Pass *pass, const Java *java, Object object, const Body *array,
                                 RefSink *sink)
{
    size_t before = sink->count;
    for (uint64_t index = 0; index < array->length; index++) {
        if (index % WAYPOINT_STRIDE == 0 && index > 0)
            waypoint_log_add(pass->waypoints, (Waypoint){0, index, object, (uint32_t)(sink->count - before)});
        Object target = java_target(java, array, index * java->dialect.id_size);
        if (target != NO_OBJECT)
            sink_add(sink, target, 0);
    }
}

static inline uint64_t shallow_size(const Sizes *sizes, const Body *body, const LoadedClass *class)
{
    if (body->type == 0)
        return body->tag == TAG_CLASS ? sizes->class_object : class->size;
    return sizes_align(sizes, sizes->array_header +
                                  (uint64_t)body->length * type_size(body->type, sizes->reference));
}

/* Of the instance whose sub-record is at `at`. The number follows its class's id. */
static inline uint32_t written_field_bytes(const Java *java, uint64_t at)
{
    return bytes_be32(java->file, at + object_header_size(java->dialect.id_size) + java->dialect.id_size);
}

static void scan_objects(void *context, Object begin, Object end, RefSink *sink)
{
    const Pass *pass = context;
    Load *load = pass->load;
    const Java java = load->java;
    RecentClass recent[RECENT_CLASSES] = {{0}};
    size_t misfits = 0;
    for (Object object = begin; object < end; object++) {
        uint64_t at = java_offset(&java, object);
        uint32_t number = class_of_record(load, object, at, recent);
        const LoadedClass *class = &g_array_index(load->classes, LoadedClass, number);
        const Layout *layout = &java.layouts[number];
        Body body = java_body_at(&java, at, layout);
        builder_set_shallow(load->builder, object, shallow_size(&load->sizes, &body, class));
        if (body.tag == TAG_OBJECT_ARRAY)
            scan_elements(pass, &java, object, &body, sink);
        else
            scan_slots(pass, &java, &body, sink);
        if (body.tag == TAG_INSTANCE)
            misfits += written_field_bytes(&java, at) != layout->field_bytes;
        if (body.tag != TAG_CLASS) {
            load->builder->class_ids[object] = class->instances;
            if (layout->object != NO_OBJECT && !layout->pinned)
                sink_add(sink, layout->object, REF_POOR);
        }
        sink_end_object(sink);
    }
    load->misfits += misfits;
}

bool hprof_read_references(Load *load, GError **error)
{
    Java *java = &load->java;
    g_autoptr(WaypointLog) waypoints = waypoint_log_new(java->count);
    auto_pages Bitset *storage = bitset_new(java->count);
    Pass pass = {load, waypoints, storage};
    if (!builder_scan(load->builder, java->file.size / java->dialect.id_size, scan_objects, &pass, load->task,
                      error))
        return false;
    waypoints_put(waypoints, load->builder->store);
    storage_reclassify(load->builder, storage);
    load_see_classes(load);
    return true;
}
