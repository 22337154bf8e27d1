/* Reads the class table. It has names and fields but no superclasses, and marks no field as weak, so what a
 * class is follows from its name, or from the fields that it has inherited. */
#include "formats/dart/load.h"

#include "base/text.h"

#define FLUTTER_FRAMEWORK "package:flutter/src/widgets/framework.dart"

enum { LEAST_CLASS_BYTES = 6, LEAST_FIELD_BYTES = 4, SPARE_SLOTS = 4096 };

typedef struct {
    const char *name;
    Kind kind;
    Role role;
} Known;

/* Classes of no library. All the others among them are ROLE_VM. */
static const Known vm_classes[] = {
    {"Root", KIND_ROOT_GROUP, ROLE_ROOT_GROUP},
    {"Root slice", KIND_ROOT_GROUP, ROLE_ROOT_GROUP},
    {"Read-Only Pages", KIND_ROOT_GROUP, ROLE_ROOT_GROUP},
    {"ObjectStore", KIND_ROOT_GROUP, ROLE_ROOT_GROUP},
    {"Isolate", KIND_ISOLATE, ROLE_GLOBAL},
    {"Sentinel", KIND_SENTINEL, ROLE_VM},
    {"Context", KIND_CONTEXT, ROLE_SCOPE},
    {"WeakArray", KIND_WEAK_ARRAY, ROLE_VM},
    {NULL, KIND_OTHER, ROLE_VM},
};

/* Classes of the dart: libraries, between which they move from release to release. */
static const Known sdk_classes[] = {
    {"_OneByteString", KIND_OTHER, ROLE_STRING},
    {"_TwoByteString", KIND_OTHER, ROLE_STRING},
    {"_ExternalOneByteString", KIND_OTHER, ROLE_STRING},
    {"_ExternalTwoByteString", KIND_OTHER, ROLE_STRING},
    {"_Mint", KIND_MINT, ROLE_INSTANCE},
    {"_List", KIND_LIST, ROLE_ARRAY},
    {"_ImmutableList", KIND_LIST, ROLE_ARRAY},
    {"_GrowableList", KIND_GROWABLE, ROLE_ARRAY},
    {"_Map", KIND_MAP, ROLE_MAP},
    {"_ConstMap", KIND_MAP, ROLE_MAP},
    {"_InternalLinkedHashMap", KIND_MAP, ROLE_MAP},
    {"_InternalImmutableLinkedHashMap", KIND_MAP, ROLE_MAP},
    {"_CompactLinkedIdentityHashMap", KIND_MAP, ROLE_MAP},
    {"_CompactLinkedCustomHashMap", KIND_MAP, ROLE_MAP},
    {"CompactLinkedIdentityHashMap", KIND_MAP, ROLE_MAP},
    {"CompactLinkedCustomHashMap", KIND_MAP, ROLE_MAP},
    {"_Set", KIND_SET, ROLE_SET},
    {"_ConstSet", KIND_SET, ROLE_SET},
    {"_InternalLinkedHashSet", KIND_SET, ROLE_SET},
    {"_CompactLinkedHashSet", KIND_SET, ROLE_SET},
    {"_CompactLinkedIdentityHashSet", KIND_SET, ROLE_SET},
    {"_CompactLinkedCustomHashSet", KIND_SET, ROLE_SET},
    {"CompactLinkedIdentityHashSet", KIND_SET, ROLE_SET},
    {"CompactLinkedCustomHashSet", KIND_SET, ROLE_SET},
    {"_HashMap", KIND_HASH_MAP, ROLE_MAP},
    {"_IdentityHashMap", KIND_HASH_MAP, ROLE_MAP},
    {"_CustomHashMap", KIND_HASH_MAP, ROLE_MAP},
    {"_HashSet", KIND_HASH_SET, ROLE_SET},
    {"_IdentityHashSet", KIND_HASH_SET, ROLE_SET},
    {"_CustomHashSet", KIND_HASH_SET, ROLE_SET},
    {"_HashMapEntry", KIND_HASH_ENTRY, ROLE_STORAGE},
    {"_HashSetEntry", KIND_HASH_ENTRY, ROLE_STORAGE},
    {"Expando", KIND_EXPANDO, ROLE_MAP},
    {"_WeakProperty", KIND_WEAK_PROPERTY, ROLE_STORAGE},
    {"_WeakReference", KIND_WEAK_REFERENCE, ROLE_INSTANCE},
    {"_WeakReferenceImpl", KIND_WEAK_REFERENCE, ROLE_INSTANCE},
    {"FinalizerEntry", KIND_FINALIZER_ENTRY, ROLE_INSTANCE},
    {"_Closure", KIND_CLOSURE, ROLE_FUNCTION},
    {"_SuspendState", KIND_FRAME, ROLE_SCOPE},
    {"_Record", KIND_RECORD, ROLE_PLAIN},
    {"_Future", KIND_FUTURE, ROLE_PROMISE},
    {"_FutureListener", KIND_LISTENER, ROLE_STORAGE},
    {"_Type", KIND_OTHER, ROLE_VM},
    {"_FunctionType", KIND_OTHER, ROLE_VM},
    {"_RecordType", KIND_OTHER, ROLE_VM},
    {"_TypeParameter", KIND_OTHER, ROLE_VM},
    {"_LibraryPrefix", KIND_OTHER, ROLE_VM},
    {NULL, KIND_OTHER, ROLE_INSTANCE},
};

static const struct {
    const char *name;
    Part part;
} part_names[] = {
    {"data_", PART_DATA},
    {"_data", PART_DATA},
    {"_buckets", PART_DATA},
    {"used_data_", PART_USED},
    {"_usedData", PART_USED},
    {"_elementCount", PART_USED},
    {"deleted_keys_", PART_DELETED},
    {"_deletedKeys", PART_DELETED},
    {"key_", PART_KEY},
    {"key", PART_KEY},
    {"value_", PART_VALUE},
    {"value", PART_VALUE},
    {"next", PART_NEXT},
    {"function_", PART_FUNCTION},
    {"owner_", PART_OWNER},
    {"wrapped_class_", PART_WRAPPED},
    {"patched_class_", PART_WRAPPED},
    {"library_", PART_LIBRARY},
    {"parent_function_", PART_PARENT},
    {"_parent", PART_PARENT},
    {"_name", PART_NAME},
    {"record_field_names_", PART_RECORD_NAMES},
    {"_widget", PART_WIDGET},
    {"_element", PART_ELEMENT},
    {"_lifecycleState", PART_LIFECYCLE},
    {"_debugLifecycleState", PART_LIFECYCLE},
};

static const struct {
    const char *name;
    Kind kind;
    LinkKind link;
    Ref marks;
} special_fields[] = {
    {"target_", KIND_WEAK_REFERENCE, LINK_TARGET, REF_WEAK},
    {"key_", KIND_WEAK_PROPERTY, LINK_INTERNAL, REF_WEAK},
    {"value_", KIND_FINALIZER_ENTRY, LINK_TARGET, REF_WEAK},
    {"detach_", KIND_FINALIZER_ENTRY, LINK_INTERNAL, REF_WEAK},
    {"finalizer_", KIND_FINALIZER_ENTRY, LINK_INTERNAL, REF_WEAK},
    {"context_", KIND_CLOSURE, LINK_SCOPE, 0},
    {"function_", KIND_CLOSURE, LINK_INTERNAL, REF_POOR},
    {"parent_", KIND_CONTEXT, LINK_SCOPE, 0},
    {"callback", KIND_LISTENER, LINK_REACTION, 0},
    {"errorCallback", KIND_LISTENER, LINK_REACTION, 0},
    {"result", KIND_LISTENER, LINK_REACTION, 0},
};

static bool is_sdk(const char *library)
{
    return g_str_has_prefix(library, "dart:");
}

void dart_place_class(Builder *builder, const char *library, Class *class)
{
    static const char *const language[] = {
        "", "dart:core", "dart:collection", "dart:_compact_hash", "dart:_internal", "dart:typed_data", NULL};
    const char *package = g_str_has_prefix(library, "package:") ? library + strlen("package:") : "";
    class->file = builder_text(builder, library);
    class->package = builder_name(builder, package, strcspn(package, "/"));
    if (g_strv_contains(language, library))
        class->origin = ORIGIN_VM;
    else
        class->origin =
            is_sdk(library) || g_str_has_prefix(package, "flutter/") ? ORIGIN_FRAMEWORK : ORIGIN_APP;
}

static Known look_up(const char *library, const char *name)
{
    if (*library && !is_sdk(library))
        return (Known){name, KIND_OTHER, ROLE_INSTANCE};
    if (g_str_equal(library, "dart:typed_data") &&
        (g_str_has_suffix(name, "List") || g_str_has_suffix(name, "Array")))
        return (Known){name, KIND_OTHER, ROLE_ARRAY};
    const Known *known = *library ? sdk_classes : vm_classes;
    while (known->name && !g_str_equal(known->name, name))
        known++;
    return *known;
}

static Slot unnamed_slot(Known known)
{
    switch (known.kind) {
    case KIND_LIST:
        return (Slot){.link = LINK_ELEMENT};
    case KIND_CLOSURE:
    case KIND_CONTEXT:
    case KIND_FRAME:
        return (Slot){.link = LINK_VARIABLE};
    case KIND_WEAK_ARRAY:
        return (Slot){.link = LINK_INTERNAL, .marks = REF_WEAK};
    case KIND_ISOLATE: /* its stack, mixed with handles of the VM */
        return (Slot){.link = LINK_INTERNAL, .marks = REF_POOR};
    case KIND_ROOT_GROUP:
        return (Slot){.link = LINK_INTERNAL};
    default:
        return known.role == ROLE_VM ? (Slot){.link = LINK_INTERNAL, .marks = REF_POOR}
                                     : (Slot){.link = LINK_PROPERTY};
    }
}

static Slot named_slot(Known known, bool builtin, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(special_fields); i++)
        if (special_fields[i].kind == known.kind && g_str_equal(special_fields[i].name, name))
            return (Slot){.link = special_fields[i].link, .marks = special_fields[i].marks};
    if (known.kind == KIND_ISOLATE)
        return (Slot){.link = LINK_PROPERTY};
    if (known.role == ROLE_VM)
        return (Slot){.link = LINK_INTERNAL, .marks = REF_POOR};
    /* Paths enter a stream's list of subscriptions from one end, so that one bug has one chain. */
    if (builtin && (g_str_equal(name, "_lastSubscription") || g_str_equal(name, "_previous")))
        return (Slot){.link = LINK_PROPERTY, .marks = REF_POOR};
    bool of_the_vm = builtin && g_str_has_suffix(name, "_");
    if (g_str_equal(name, "type_arguments") ||
        (of_the_vm && (g_str_has_suffix(name, "type_arguments_") || g_str_equal(name, "hash_"))))
        return (Slot){.link = LINK_INTERNAL, .marks = REF_POOR, .plumbing = true};
    return (Slot){.link = of_the_vm ? LINK_INTERNAL : LINK_PROPERTY,
                  .omitted = known.kind == KIND_WEAK_PROPERTY && g_str_equal(name, "value_")};
}

typedef struct {
    Bytes name, library;
    uint64_t fields;
} ClassHead;

typedef struct {
    uint64_t position;
    Bytes name;
} FieldEntry;

static ClassHead take_class_head(Cursor *cursor)
{
    ClassHead head;
    cursor_varint(cursor); /* flags */
    head.name = dart_string(cursor);
    dart_string(cursor); /* the library's name, which most libraries lack */
    head.library = dart_string(cursor);
    dart_string(cursor); /* reserved */
    head.fields = cursor_varint(cursor);
    return head;
}

static FieldEntry take_field(Cursor *cursor)
{
    FieldEntry field;
    cursor_varint(cursor); /* flags */
    field.position = cursor_varint(cursor);
    field.name = dart_string(cursor);
    dart_string(cursor); /* reserved */
    return field;
}

void dart_skip_classes(Cursor *cursor)
{
    for (uint64_t classes = cursor_varint(cursor); classes && !cursor->overrun; classes--)
        for (uint64_t fields = take_class_head(cursor).fields; fields && !cursor->overrun; fields--)
            take_field(cursor);
}

static char *copy_text(Bytes text)
{
    return g_strndup((const char *)text.data, text.size);
}

/* Fails if a field claims a slot that no object in a file of this size could have. */
static bool read_fields(Load *load, uint64_t count, Known known, bool builtin, Layout *layout, GArray *slots)
{
    Cursor *cursor = &load->cursor;
    size_t room = MIN(cursor->bytes.size / LEAST_FIELD_BYTES + SPARE_SLOTS, G_MAXINT) - slots->len;
    Slot hole = named_slot(known, builtin, "");
    hole.marks = known.kind == KIND_ISOLATE ? 0 : layout->rest.marks;
    for (uint64_t left = count; left && !cursor->overrun; left--) {
        FieldEntry field = take_field(cursor);
        uint64_t position = field.position;
        g_autofree char *name = copy_text(field.name);
        if (position >= room)
            return false;
        for (; layout->slot_count <= position; layout->slot_count++)
            g_array_append_val(slots, hole);
        Slot *slot = &g_array_index(slots, Slot, layout->first_slot + position);
        *slot = named_slot(known, builtin, name);
        slot->name = builder_field_name(load->builder, builder_text(load->builder, name));
        /* A subclass may reuse a private name. The inherited field comes first. */
        for (size_t i = 0; i < G_N_ELEMENTS(part_names); i++)
            if (g_str_equal(part_names[i].name, name))
                layout->parts[part_names[i].part] =
                    MIN(layout->parts[part_names[i].part], (uint32_t)position);
    }
    return true;
}

static Kind flutter_kind(const Layout *layout)
{
    if (layout->parts[PART_WIDGET] == NO_SLOT)
        return KIND_OTHER;
    bool element = layout->parts[PART_LIFECYCLE] != NO_SLOT && layout->parts[PART_PARENT] != NO_SLOT;
    if (layout->parts[PART_ELEMENT] == NO_SLOT)
        return element ? KIND_ELEMENT : KIND_OTHER;
    return element && layout->parts[PART_PARENT] < layout->parts[PART_ELEMENT] ? KIND_ELEMENT : KIND_STATE;
}

/* Flutter's State or Element, as the superclass of one that has its fields. */
static ClassId flutter_base(Builder *builder, Kind kind, const Class *class)
{
    if (kind != KIND_STATE && kind != KIND_ELEMENT)
        return NO_CLASS;
    Class base = {.name = builder_text(builder, kind == KIND_STATE ? "State" : "Element"), .super = NO_CLASS};
    dart_place_class(builder, FLUTTER_FRAMEWORK, &base);
    return base.name == class->name && base.file == class->file ? NO_CLASS : builder_class(builder, base);
}

static Layout empty_layout(Known known, const GArray *slots)
{
    Layout layout = {.first_slot = slots->len, .rest = unnamed_slot(known), .kind = known.kind};
    for (Part part = 0; part < PART_COUNT; part++)
        layout.parts[part] = NO_SLOT;
    return layout;
}

static void add_class(Load *load, const char *library, const char *name, Role role, Kind kind)
{
    Builder *builder = load->builder;
    Class class = {.name = builder_text(builder, *name ? name : "(unnamed)"),
                   .role = role,
                   .lasting = kind == KIND_ISOLATE};
    dart_place_class(builder, library, &class);
    class.super = flutter_base(builder, kind, &class);
    ClassId id = builder_class(builder, class);
    g_array_append_val(load->class_ids, id);
}

static bool read_class(Load *load, GArray *layouts, GArray *slots, GError **error)
{
    ClassHead head = take_class_head(&load->cursor);
    g_autofree char *name = copy_text(head.name), *library = copy_text(head.library);
    Known known = look_up(library, name);
    Layout layout = empty_layout(known, slots);
    layout.key = g_str_hash(library) * 31 + g_str_hash(name);
    if (!read_fields(load, head.fields, known, !*library || is_sdk(library), &layout, slots))
        return failure(error, "is corrupt: class %u has a field in an impossible slot", layouts->len);
    if (known.kind == KIND_OTHER && known.role == ROLE_INSTANCE)
        layout.kind = flutter_kind(&layout);
    g_array_append_val(layouts, layout);
    add_class(load, library, name, known.role, layout.kind);
    return true;
}

bool dart_load_classes(Load *load, GError **error)
{
    Cursor *cursor = &load->cursor;
    uint64_t count = cursor_varint(cursor);
    if (count > cursor_left(cursor) / LEAST_CLASS_BYTES)
        return failure(error, "is cut short or corrupt: it is too small for its %s classes",
                       figure_count(count).text);
    g_autoptr(GArray) layouts = g_array_new(false, false, sizeof(Layout));
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    Layout unknown = empty_layout((Known){.role = ROLE_INSTANCE}, slots);
    g_array_append_val(layouts, unknown);
    add_class(load, "", "(unknown)", ROLE_INSTANCE, KIND_OTHER);
    for (uint64_t i = 0; i < count && !cursor->overrun; i++)
        if (!read_class(load, layouts, slots, error) || !task_check(load->task, error))
            return false;
    if (cursor->overrun)
        return failure(error, "is cut short in its class table, before any object");

    Store *store = load->builder->store;
    load->dart.layouts = store_put_copy(store, "dart.layouts", layouts->data, layouts->len * sizeof(Layout));
    load->dart.layout_count = layouts->len;
    load->dart.slots = store_put_copy(store, "dart.slots", slots->data, slots->len * sizeof(Slot));
    load->dart.slot_count = slots->len;
    return true;
}
