/* Turns class records into layouts, each after its superclass's, under the names that a mapping restores. */
#include "formats/hprof/load.h"

#include "formats/java_names.h"

/* Marks in Maker.numbers. */
enum { UNMADE = 0, BEING_MADE = UINT32_MAX };

typedef struct {
    Load *load;
    GArray *layouts, *slots;
    GString *names;
    GHashTable *name_places; /* NameId to its place in `names` */
    GArray *records;         /* Keyed, in order: a class's id and its place in load->class_objects */
    uint32_t *numbers;       /* of their layouts, by that place */
} Maker;

/* A class in the making. */
typedef struct {
    const char *name;
    ProguardClass *renames;
    Layout layout;
    LoadedClass loaded;
} NewClass;

uint32_t class_with_id(const Load *load, uint64_t id)
{
    const Keyed *found = find_keyed(load->class_index, id);
    return found ? found->item : 0;
}

uint32_t class_named(const Load *load, const char *name)
{
    for (uint32_t i = 1; i < load->classes->len; i++)
        if (g_str_equal(builder_name_text(load->builder, g_array_index(load->classes, LoadedClass, i).name),
                        name))
            return i;
    return 0;
}

static Bytes class_record(const Load *load, size_t place)
{
    uint64_t offset = java_offset(&load->java, g_array_index(load->class_objects, Object, place));
    return bytes_slice(load->java.file, offset, SIZE_MAX);
}

/* The builder's names move as they grow, and the load looks fields up by name while it adds more. */
static uint32_t place_name(Maker *maker, const char *text, bool of_field)
{
    NameId name = builder_text(maker->load->builder, text);
    if (of_field)
        builder_field_name(maker->load->builder, name);
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(maker->name_places, GUINT_TO_POINTER(name)));
    if (place == 0) {
        place = maker->names->len;
        g_string_append_len(maker->names, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(maker->name_places, GUINT_TO_POINTER(name), GSIZE_TO_POINTER(place));
    }
    return (uint32_t)place;
}

/* Puts the slot in front of a chain. */
static void push_slot(Maker *maker, Slot slot, SlotId *first, SlotId *first_reference)
{
    slot.next = *first;
    slot.next_reference = *first_reference;
    *first = maker->slots->len;
    if (slot.type == TYPE_OBJECT)
        *first_reference = *first;
    g_array_append_val(maker->slots, slot);
}

static bool is_made_up(const char *field)
{
    return field[0] == '<' || g_str_has_prefix(field, "$class") || g_str_equal(field, "$staticOverhead") ||
           g_str_has_prefix(field, "shadow$_");
}

/* `entry` starts with the field's name and type. */
static Slot make_slot(Maker *maker, const NewClass *class, Bytes entry, bool of_instance)
{
    const Framing *framing = &maker->load->framing;
    Slot slot = {.type = bytes_u8(entry, framing->id_size), .declarer = class->loaded.name};
    g_autofree char *written = framing_string(framing, read_id(entry, 0, framing->id_size));
    const char *name =
        written ? proguard_field(class->renames, written, primitive_name(slot.type)) : "(unnamed)";
    slot.name = place_name(maker, name, true);
    if (is_made_up(name)) {
        slot.link = LINK_INTERNAL;
        slot.marks = REF_POOR;
    } else if (of_instance && java_is_captured(class->name, name)) {
        slot.link = LINK_VARIABLE;
    }
    return slot;
}

static void add_fields(Maker *maker, NewClass *class, Bytes list)
{
    unsigned id_size = maker->load->framing.id_size;
    Layout *layout = &class->layout;
    SlotId first_own = maker->slots->len;
    for (size_t i = bytes_be16(list, 0); i-- > 0;) {
        Slot slot = make_slot(maker, class, bytes_slice(list, 2 + i * (id_size + 1), SIZE_MAX), true);
        layout->field_bytes += type_size(slot.type, id_size);
        slot.from_end = layout->field_bytes;
        class->loaded.reference_count += slot.type == TYPE_OBJECT;
        push_slot(maker, slot, &layout->fields, &layout->references);
    }
    known_class_apply(class->name, layout, (Slot *)(void *)maker->slots->data, first_own, maker->names->str);
}

/* The values of a class object are its sub-record as far as the end of the statics, which makes slots of its
 * superclass and its loader too. */
static void add_statics(Maker *maker, NewClass *class, Bytes record, ClassRecord lists)
{
    unsigned id_size = maker->load->framing.id_size;
    Layout *layout = &class->layout;
    uint32_t end = layout->static_bytes = (uint32_t)lists.fields;
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    for (uint32_t at = (uint32_t)lists.statics + 2; at < end;) {
        Slot slot = make_slot(maker, class, bytes_slice(record, at, SIZE_MAX), false);
        at += id_size + 1;
        slot.from_end = end - at;
        at += type_size(slot.type, id_size);
        g_array_append_val(slots, slot);
    }
    Slot own[] = {
        {.from_end = end - class_record_place(CLASS_LOADER, id_size),
         .type = TYPE_OBJECT,
         .link = LINK_INTERNAL},
        {.from_end = end - class_record_place(CLASS_SUPER, id_size),
         .type = TYPE_OBJECT,
         .link = LINK_PROTOTYPE},
    };
    own[0].name = place_name(maker, "class loader", false);
    own[1].name = place_name(maker, "superclass", false);
    g_array_append_vals(slots, own, G_N_ELEMENTS(own));
    for (size_t i = slots->len; i-- > 0;)
        push_slot(maker, g_array_index(slots, Slot, i), &layout->statics, &layout->static_references);
}

/* Adds the heap's classes for a layout, and returns its number. */
static uint32_t finish_class(Maker *maker, NewClass *new, ClassId super)
{
    Load *load = maker->load;
    Layout *layout = &new->layout;
    if (g_str_has_suffix(new->name, "[]"))
        layout->role = ROLE_ARRAY;
    else if (java_is_lambda(new->name))
        layout->role = ROLE_FUNCTION;
    Class class = {.name = new->loaded.name,
                   .super = super,
                   .tag = maker->layouts->len,
                   .role = layout->role,
                   .origin = java_origin(new->name),
                   .lasting = (layout->traits & TRAIT_LASTING) != 0};
    new->loaded.instances = new->loaded.lasting = builder_class(load->builder, class);
    class.lasting = true;
    if (layout->traits & (TRAIT_THREAD | TRAIT_ACTIVITY | TRAIT_VIEW))
        new->loaded.lasting = builder_class(load->builder, class);
    class.role = ROLE_CLASS;
    class.super = NO_CLASS;
    if (layout->object != NO_OBJECT)
        load->builder->class_ids[layout->object] = builder_class(load->builder, class);

    load->java.dialect.traits |= layout->traits;
    g_array_append_val(maker->layouts, *layout);
    g_array_append_val(load->classes, new->loaded);
    return class.tag;
}

/* For a class that has no sub-record. */
static uint32_t make_bare_class(Maker *maker, const char *name)
{
    NewClass class = {name, .layout.object = NO_OBJECT,
                      .loaded.name = builder_text(maker->load->builder, name)};
    return finish_class(maker, &class, NO_CLASS);
}

static char *real_name(Load *load, uint64_t id, ProguardClass **renames)
{
    g_autofree char *written =
        framing_class_name(&load->framing, framing_find(&load->framing, DIRECTORY_CLASSES, id));
    if (!written)
        return g_strdup_printf("(class 0x%" G_GINT64_MODIFIER "x)", id);
    char *name = proguard_class(load->proguard, written, renames);
    load->renamed_classes += !g_str_equal(name, written);
    return name;
}

/* `super` is 0 for none. */
static uint32_t make_class(Maker *maker, size_t place, uint32_t super)
{
    Load *load = maker->load;
    unsigned id_size = load->framing.id_size;
    Bytes record = class_record(load, place);
    ClassRecord lists = class_record_measure(record, id_size);
    NewClass class = {.layout = g_array_index(maker->layouts, Layout, super),
                      .loaded = g_array_index(load->classes, LoadedClass, super)};
    ClassId super_instances = super ? class.loaded.instances : NO_CLASS;
    g_autofree char *name = real_name(load, read_id(record, 1, id_size), &class.renames);
    class.name = name;
    class.loaded.name = builder_text(load->builder, name);
    class.loaded.recorded_size = bytes_be32(record, class_record_place(CLASS_INSTANCE_SIZE, id_size));
    class.layout.object = g_array_index(load->class_objects, Object, place);
    class.layout.topmost = super == 0;
    class.layout.statics = class.layout.static_references = 0;
    add_fields(maker, &class, bytes_slice(record, lists.fields, SIZE_MAX));
    add_statics(maker, &class, record, lists);
    return finish_class(maker, &class, super_instances);
}

/* Climbs to a class that is made already, then makes those on the way, downward. A loop of superclasses is
 * broken where it closes. */
static void make_with_superclasses(Maker *maker, uint32_t place, GArray *waiting)
{
    unsigned id_size = maker->load->framing.id_size;
    uint32_t super = maker->numbers[place];
    while (super == UNMADE) {
        maker->numbers[place] = BEING_MADE;
        g_array_append_val(waiting, place);
        uint64_t id =
            read_id(class_record(maker->load, place), class_record_place(CLASS_SUPER, id_size), id_size);
        const Keyed *above = id ? find_keyed(maker->records, id) : NULL;
        if (!above)
            break;
        place = above->item;
        super = maker->numbers[place];
    }
    for (; waiting->len > 0; g_array_set_size(waiting, waiting->len - 1)) {
        place = g_array_index(waiting, uint32_t, waiting->len - 1);
        super = maker->numbers[place] = make_class(maker, place, super == BEING_MADE ? 0 : super);
    }
}

static void make_recorded_classes(Maker *maker)
{
    Load *load = maker->load;
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t place = 0; place < load->class_objects->len; place++) {
        Keyed entry = {read_id(class_record(load, place), 1, load->framing.id_size), place};
        g_array_append_val(maker->records, entry);
    }
    sort_keyed((Keyed *)(void *)maker->records->data, maker->records->len);
    for (uint32_t place = 0; place < load->class_objects->len; place++)
        make_with_superclasses(maker, place, waiting);
    for (size_t i = 0; i < maker->records->len; i++) {
        Keyed entry = g_array_index(maker->records, Keyed, i);
        g_array_append_val(load->class_index, ((Keyed){entry.key, maker->numbers[entry.item]}));
    }
}

/* A dump that is cut short names classes whose sub-records it lacks, and any dump may lack the classes of
 * primitive arrays. */
static void make_missing_classes(Maker *maker)
{
    Load *load = maker->load;
    const GArray *named = load->framing.directories[DIRECTORY_CLASSES];
    for (size_t i = 0; i < named->len; i++) {
        uint64_t id = g_array_index(named, Keyed, i).key;
        if (find_keyed(maker->records, id))
            continue;
        ProguardClass *renames;
        g_autofree char *name = real_name(load, id, &renames);
        g_array_append_val(load->class_index, ((Keyed){id, make_bare_class(maker, name)}));
    }
    sort_keyed((Keyed *)(void *)load->class_index->data, load->class_index->len);
    for (unsigned type = TYPE_BOOLEAN; type < TYPE_COUNT; type++) {
        g_autofree char *name = g_strconcat(primitive_name(type), "[]", NULL);
        uint32_t class = class_named(load, name);
        load->primitive_arrays[type] = class ? class : make_bare_class(maker, name);
    }
}

/* The VM never unloads a sticky class. A reference to it from each instance would change no distance and no
 * dominator, and would be a third of all references. */
static void pin_sticky_classes(Maker *maker)
{
    enum { TAG_STICKY_CLASS = 0x05 };
    const Load *load = maker->load;
    for (size_t i = 0; i < load->roots->len; i++) {
        uint64_t at = g_array_index(load->roots, uint64_t, i);
        if (bytes_u8(load->java.file, at) == TAG_STICKY_CLASS) {
            uint32_t class = class_with_id(load, read_id(load->java.file, at + 1, load->framing.id_size));
            g_array_index(maker->layouts, Layout, class).pinned = true;
        }
    }
}

void load_see_classes(Load *load)
{
    load->java.classes = builder_class_at(load->builder, 0);
    const Class *last = builder_class_at(load->builder, NO_CLASS); /* which bounds the id */
    load->java.class_count = (size_t)(last - load->java.classes) + 1;
}

void hprof_read_classes(Load *load)
{
    g_autoptr(GArray) layouts = g_array_new(false, false, sizeof(Layout));
    g_autoptr(GArray) slots = g_array_set_size(g_array_new(false, true, sizeof(Slot)), 1);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(Keyed));
    g_autoptr(GString) names = g_string_new_len("", 1);
    g_autoptr(GHashTable) name_places = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *numbers = g_new0(uint32_t, load->class_objects->len + 1);
    Maker maker = {load, layouts, slots, names, name_places, records, numbers};
    task_begin(load->task, "Reading classes", 0);
    make_bare_class(&maker, "(unknown class)");
    make_recorded_classes(&maker);
    make_missing_classes(&maker);
    pin_sticky_classes(&maker);

    Java *java = &load->java;
    Store *store = load->builder->store;
    java->layout_count = layouts->len;
    java->layouts = store_put_copy(store, "hprof.layouts", layouts->data, layouts->len * sizeof(Layout));
    java->slot_count = slots->len;
    java->slots = store_put_copy(store, "hprof.slots", slots->data, slots->len * sizeof(Slot));
    java->name_bytes = names->len;
    java->names = store_put_copy(store, "hprof.names", names->str, names->len);
    load_see_classes(load);
}
