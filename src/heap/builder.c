#include "heap/builder.h"

#include "heap/class_table.h"

bool builder_set_count(Builder *builder, uint64_t count, GError **error)
{
    if (!limits_allow_counts(count, 0, error))
        return false;
    builder->count = (Object)count;
    builder->class_ids = pages_resize(builder->class_ids, count + 1, sizeof(ClassId));
    builder->shallow = pages_resize(builder->shallow, count + 1, sizeof(uint32_t));
    return true;
}

NameId builder_name(Builder *builder, const char *text, size_t length)
{
    return length ? interner_add(builder->names, text, strnlen(text, length), 1) : 0;
}

NameId builder_text(Builder *builder, const char *text)
{
    return builder_name(builder, text, strlen(text));
}

const char *builder_name_text(const Builder *builder, NameId name)
{
    return (const char *)builder->names->bytes + (name < builder->names->size ? name : 0);
}

NameId builder_field_name(Builder *builder, NameId name)
{
    if (name && g_hash_table_add(builder->known_fields, GUINT_TO_POINTER(name)))
        g_array_append_val(builder->field_names, name);
    return name;
}

ClassId builder_class(Builder *builder, Class class)
{
    if (class.super >= builder->classes->count)
        class.super = NO_CLASS;
    return class_table_add(builder->classes, &class);
}

const Class *builder_class_at(const Builder *builder, ClassId class)
{
    return builder->classes->classes + MIN(class, builder->classes->count - 1);
}

static void append_locked(Builder *builder, GArray *array, const void *items, unsigned count)
{
    pthread_mutex_lock(&builder->lock);
    g_array_append_vals(array, items, count);
    pthread_mutex_unlock(&builder->lock);
}

void builder_add_oversized(Builder *builder, Object object, uint64_t bytes)
{
    append_locked(builder, builder->oversized, &(SparseSize){object, bytes}, 1);
}

void builder_add_native(Builder *builder, Object object, uint64_t bytes)
{
    if (bytes && object < builder->count)
        append_locked(builder, builder->native, &(SparseSize){object, bytes}, 1);
}

void builder_add_root(Builder *builder, Object object, Root root, Ref marks)
{
    bool passing = root.sort == ROOT_LOCAL || root.sort == ROOT_FRAME;
    PendingRoot pending = {object, root, marks | (passing && ref_keeps_alive(marks) ? REF_POOR : 0)};
    if (object < builder->count)
        g_array_append_val(builder->roots, pending);
}

void builder_add_entry(Builder *builder, Object table, Object key, Object value, Ref key_marks)
{
    EntryHalf halves[] = {{table, key, value | REF_JOINT | REF_NO_DOMINATOR},
                          {key, table, value | REF_JOINT | REF_NO_PATH | key_marks}};
    if (table < builder->count && key < builder->count && value < builder->count)
        append_locked(builder, builder->entries, halves, 2);
}

void builder_add_note(Builder *builder, const char *label, bool urgent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Note note = {builder_text(builder, label), builder_text(builder, text), urgent};
    g_array_append_val(builder->notes, note);
}

void builder_note_time(Builder *builder, uint64_t seconds)
{
    g_autoptr(GDateTime) time = seconds ? g_date_time_new_from_unix_utc((gint64)seconds) : NULL;
    g_autofree char *date = time ? g_date_time_format(time, "%F %T UTC") : NULL;
    if (date)
        builder_note(builder, "Taken", "%s", date);
}

void builder_add_dump(Builder *builder, const char *title)
{
    NameId name = builder_text(builder, title);
    g_array_append_val(builder->dumps, name);
}

uint32_t builder_add_call(Builder *builder, Call call)
{
    if (call.caller >= builder->calls->len)
        call.caller = NO_CALLER;
    g_array_append_val(builder->calls, call);
    return builder->calls->len - 1;
}

static int compare_objects(const void *left, const void *right)
{
    return ORDER(((const SparseSize *)left)->object, ((const SparseSize *)right)->object);
}

/* Sorts by object, adds up repeats, and returns the total. */
static uint64_t merge_sizes(GArray *sizes)
{
    g_array_sort(sizes, compare_objects);
    SparseSize *items = (SparseSize *)(void *)sizes->data;
    uint64_t total = 0;
    unsigned kept = 0;
    for (size_t i = 0; i < sizes->len; i++) {
        total += items[i].bytes;
        if (kept > 0 && items[kept - 1].object == items[i].object)
            items[kept - 1].bytes += items[i].bytes;
        else
            items[kept++] = items[i];
    }
    g_array_set_size(sizes, kept);
    return total;
}

static void count_objects(Builder *builder)
{
    Facts *facts = &builder->facts;
    const Class *classes = builder_class_at(builder, 0);
    ClassId last_class = (ClassId)builder->classes->count - 1;
    facts->native_bytes = merge_sizes(builder->native);
    facts->shallow_bytes = merge_sizes(builder->oversized);
    for (Object object = 0; object < builder->count; object++) {
        facts->objects += classes[MIN(builder->class_ids[object], last_class)].role != ROLE_ROOT_GROUP;
        facts->shallow_bytes += builder->shallow[object] == OVERSIZED ? 0 : builder->shallow[object];
    }
}

static void put_array(Builder *builder, const char *name, GArray *array)
{
    store_put_copy(builder->store, name, array->data, (size_t)array->len * g_array_get_element_size(array));
}

static void put_columns(Builder *builder)
{
    Store *store = builder->store;
    size_t slots = (size_t)builder->count + 1;
    Class root = {.name = builder_text(builder, "GC roots"),
                  .super = NO_CLASS,
                  .role = ROLE_ROOT_GROUP,
                  .origin = ORIGIN_VM};
    builder->class_ids[builder->count] = builder_class(builder, root);
    count_objects(builder);
    ClassTable *table = builder->classes;
    store_put(store, "class", g_steal_pointer(&builder->class_ids), slots * sizeof(ClassId));
    store_put(store, "shallow", g_steal_pointer(&builder->shallow), slots * sizeof(uint32_t));
    store_put(store, "names", g_steal_pointer(&builder->names->bytes), builder->names->size);
    store_put(store, "classes", g_steal_pointer(&table->classes), table->count * sizeof(Class));
    store_put(store, "classes.merged", g_steal_pointer(&table->merged), table->count * sizeof(ClassId));
    store_put_copy(store, "facts", &builder->facts, sizeof(Facts));
    put_array(builder, "oversized", builder->oversized);
    put_array(builder, "native", builder->native);
    put_array(builder, "field-names", builder->field_names);
    put_array(builder, "notes", builder->notes);
    put_array(builder, "dumps", builder->dumps);
    put_array(builder, "calls", builder->calls);
}

static GArray *new_array(GPtrArray *owner, unsigned item_size)
{
    GArray *array = g_array_new(false, false, item_size);
    g_ptr_array_add(owner, array);
    return array;
}

static void scan_nothing(void *context, Object begin, Object end, RefSink *sink)
{
    (void)context;
    for (Object object = begin; object < end; object++)
        sink_end_object(sink);
}

bool builder_run(const Reader *reader, Bytes file, const LoadOptions *options, Store *store, Task *task,
                 GError **error)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Builder builder = {
        .store = store,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .names = interner_new(),
        .classes = class_table_new(),
        .known_fields = g_hash_table_new(NULL, NULL),
        .field_names = new_array(arrays, sizeof(NameId)),
        .oversized = new_array(arrays, sizeof(SparseSize)),
        .native = new_array(arrays, sizeof(SparseSize)),
        .roots = new_array(arrays, sizeof(PendingRoot)),
        .entries = new_array(arrays, sizeof(EntryHalf)),
        .notes = new_array(arrays, sizeof(Note)),
        .dumps = new_array(arrays, sizeof(NameId)),
        .calls = new_array(arrays, sizeof(Call)),
    };
    interner_add(builder.names, "", 0, 1);
    bool built = builder_set_count(&builder, 0, error) &&
                 reader->load(&builder, file, options, task, error) && task_check(task, error) &&
                 (builder.refs.first || builder_scan(&builder, 0, scan_nothing, NULL, task, error));
    if (built)
        put_columns(&builder);
    pages_free(builder.class_ids);
    pages_free(builder.shallow);
    interner_free(builder.names);
    class_table_free(builder.classes);
    g_hash_table_unref(builder.known_fields);
    return built;
}
