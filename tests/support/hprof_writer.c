#include "support/hprof_writer.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_CLASS = 0x1000, FIRST_OBJECT = 0x100000, STEP = 8 };

typedef struct {
    uint64_t id;
    char *super;
    char **fields;
    GByteArray *statics;
    unsigned static_count;
} JavaClass;

typedef struct {
    const JavaClass *class;
    size_t values; /* where they lie in the file */
} Written;

struct Hprof {
    unsigned id_size;
    bool android;
    GByteArray *file;
    GByteArray *names; /* records that wait for the end of the segment */
    size_t segment;    /* where the open one's sub-records start; 0 if none is open */
    GHashTable *classes;
    GPtrArray *class_order;
    GArray *objects;
    uint32_t serial;
};

static void store(uint8_t *to, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        to[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

static void put(GByteArray *out, uint64_t value, unsigned size)
{
    uint8_t bytes[8];
    store(bytes, value, size);
    g_byte_array_append(out, bytes, size);
}

static void put_header(GByteArray *out, uint8_t tag, size_t length)
{
    put(out, tag, 1);
    put(out, length, 8);
}

static uint8_t type_of(char letter)
{
    static const char letters[] = "..L.ZCFDBSIJ";
    return (uint8_t)(strchr(letters, letter) - letters);
}

static unsigned size_of(const Hprof *hprof, char letter)
{
    return letter == 'L' ? hprof->id_size : (unsigned)"\1\2\4\10\1\2\4\10"[type_of(letter) - 4];
}

static uint32_t name_id(Hprof *hprof, const char *name)
{
    put_header(hprof->names, 0x01, hprof->id_size + strlen(name));
    put(hprof->names, ++hprof->serial, hprof->id_size);
    g_byte_array_append(hprof->names, (const uint8_t *)name, strlen(name));
    return hprof->serial;
}

static void free_class(void *item)
{
    JavaClass *class = item;
    g_free(class->super);
    g_strfreev(class->fields);
    g_byte_array_unref(class->statics);
    g_free(class);
}

Hprof *hprof_new(const char *version, unsigned id_size)
{
    Hprof *hprof = g_new(Hprof, 1);
    *hprof = (Hprof){.id_size = id_size,
                     .android = g_str_equal(version, "1.0.3"),
                     .file = g_byte_array_new(),
                     .names = g_byte_array_new(),
                     .classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .class_order = g_ptr_array_new_with_free_func(free_class),
                     .objects = g_array_new(false, false, sizeof(Written))};
    g_autofree char *magic = g_strconcat("JAVA PROFILE ", version, NULL);
    g_byte_array_append(hprof->file, (const uint8_t *)magic, strlen(magic) + 1);
    put(hprof->file, id_size, 4);
    put(hprof->file, UINT64_C(1700000000000), 8);
    hprof_class(hprof, "java.lang.Object", "", "");
    hprof_class(hprof, "java.lang.Object[]", NULL, "");
    hprof_class(hprof, "java.lang.String", NULL, "Lvalue Bcoder");
    hprof_class(hprof, "java.lang.Thread", NULL, "Lname");
    hprof_class(hprof, "java.lang.ref.Reference", NULL, "Lreferent");
    hprof_class(hprof, "java.lang.ref.WeakReference", "java.lang.ref.Reference", "");
    return hprof;
}

void hprof_free(Hprof *hprof)
{
    g_byte_array_unref(hprof->file);
    g_byte_array_unref(hprof->names);
    g_hash_table_unref(hprof->classes);
    g_ptr_array_unref(hprof->class_order);
    g_array_unref(hprof->objects);
    g_free(hprof);
}

uint64_t hprof_class(Hprof *hprof, const char *name, const char *super, const char *fields)
{
    JavaClass class = {FIRST_CLASS + STEP * hprof->class_order->len,
                       g_strdup(super ? super : "java.lang.Object"), g_strsplit(fields, " ", 0),
                       g_byte_array_new()};
    JavaClass *kept = g_memdup2(&class, sizeof class);
    g_ptr_array_add(hprof->class_order, kept);
    g_hash_table_insert(hprof->classes, g_strdup(name), kept);
    uint32_t text = name_id(hprof, name);
    put_header(hprof->names, 0x02, 8 + 2 * hprof->id_size);
    put(hprof->names, class.id, 4);
    put(hprof->names, class.id, hprof->id_size);
    put(hprof->names, 0, 4);
    put(hprof->names, text, hprof->id_size);
    return class.id;
}

static JavaClass *find_class(const Hprof *hprof, const char *name)
{
    JavaClass *class = g_hash_table_lookup(hprof->classes, name);
    g_assert(class);
    return class;
}

void hprof_static(Hprof *hprof, const char *class_name, const char *field, uint64_t value)
{
    JavaClass *class = find_class(hprof, class_name);
    put(class->statics, name_id(hprof, field + 1), hprof->id_size);
    put(class->statics, type_of(field[0]), 1);
    put(class->statics, value, size_of(hprof, field[0]));
    class->static_count++;
}

void hprof_raw(Hprof *hprof, const void *data, size_t size)
{
    if (!hprof->segment) {
        put_header(hprof->file, 0x1c, 0);
        hprof->segment = hprof->file->len;
    }
    g_byte_array_append(hprof->file, data, size);
}

static void begin_record(Hprof *hprof, uint8_t tag, uint64_t id)
{
    hprof_raw(hprof, &tag, 1);
    put(hprof->file, id, hprof->id_size);
}

static uint64_t begin_object(Hprof *hprof, uint8_t tag, const JavaClass *class)
{
    uint64_t id = FIRST_OBJECT + STEP * hprof->objects->len;
    begin_record(hprof, tag, id);
    put(hprof->file, 0, 4);
    g_array_append_val(hprof->objects, ((Written){class, hprof->file->len + hprof->id_size + 4}));
    return id;
}

/* The bytes of the values before the named field, or of all of them. */
static size_t locate(const Hprof *hprof, const JavaClass *class, const char *name, unsigned *size)
{
    size_t offset = 0;
    for (unsigned depth = 0; class && depth < hprof->class_order->len; depth++) {
        for (char **field = class->fields; *field; field++) {
            *size = size_of(hprof, **field);
            if (name && g_str_equal(*field + 1, name))
                return offset;
            offset += *size;
        }
        class = g_hash_table_lookup(hprof->classes, class->super);
    }
    g_assert(!name);
    return offset;
}

void hprof_set(Hprof *hprof, uint64_t object, const char *field, uint64_t value)
{
    Written written = g_array_index(hprof->objects, Written, (object - FIRST_OBJECT) / STEP);
    unsigned size = 0;
    size_t offset = locate(hprof, written.class, field, &size);
    store(hprof->file->data + written.values + offset, value, size);
}

uint64_t hprof_instance(Hprof *hprof, const char *class_name, const HprofValue *values)
{
    const JavaClass *class = find_class(hprof, class_name);
    uint64_t id = begin_object(hprof, 0x21, class);
    size_t size = locate(hprof, class, NULL, &(unsigned){0});
    put(hprof->file, class->id, hprof->id_size);
    put(hprof->file, size, 4);
    while (size-- > 0)
        put(hprof->file, 0, 1);
    for (; values->field; values++)
        hprof_set(hprof, id, values->field, values->value);
    return id;
}

uint64_t hprof_elements(Hprof *hprof, const uint64_t *ids, size_t count)
{
    uint64_t id = begin_object(hprof, 0x22, NULL);
    put(hprof->file, count, 4);
    put(hprof->file, find_class(hprof, "java.lang.Object[]")->id, hprof->id_size);
    for (size_t i = 0; i < count; i++)
        put(hprof->file, ids[i], hprof->id_size);
    return id;
}

uint64_t hprof_primitives(Hprof *hprof, char letter, const void *data, size_t count)
{
    uint64_t id = begin_object(hprof, data ? 0x23 : 0xc3, NULL);
    put(hprof->file, count, 4);
    put(hprof->file, type_of(letter), 1);
    if (data)
        hprof_raw(hprof, data, count * size_of(hprof, letter));
    return id;
}

uint64_t hprof_string(Hprof *hprof, const char *latin_1)
{
    uint64_t value = hprof_primitives(hprof, 'B', latin_1, strlen(latin_1));
    return hprof_object(hprof, "java.lang.String", {"value", value});
}

void hprof_root(Hprof *hprof, uint8_t tag, uint64_t object)
{
    begin_record(hprof, tag, object);
    if (tag == 0x01)
        put(hprof->file, 0, hprof->id_size);
}

uint64_t hprof_thread(Hprof *hprof, const char *name, const char *class, const char *method, int line,
                      uint64_t local)
{
    uint64_t text = hprof_string(hprof, name),
             thread = hprof_object(hprof, "java.lang.Thread", {"name", text});
    uint32_t file = name_id(hprof, "Source.java");
    uint32_t serial = name_id(hprof, method); /* serves for the frame, the trace and the thread as well */
    const uint32_t frame[] = {serial, serial, 0, file};
    put_header(hprof->names, 0x04, 4 * hprof->id_size + 8);
    for (size_t i = 0; i < G_N_ELEMENTS(frame); i++)
        put(hprof->names, frame[i], hprof->id_size);
    put(hprof->names, find_class(hprof, class)->id << 32 | (uint32_t)line, 8);
    put_header(hprof->names, 0x05, 12 + hprof->id_size);
    put(hprof->names, (uint64_t)serial << 32 | serial, 8);
    put(hprof->names, 1, 4);
    put(hprof->names, serial, hprof->id_size);
    begin_record(hprof, 0x08, thread);
    put(hprof->file, (uint64_t)serial << 32 | serial, 8);
    begin_record(hprof, 0x03, local);
    put(hprof->file, (uint64_t)serial << 32, 8);
    return thread;
}

void hprof_heap(Hprof *hprof, char heap)
{
    hprof_raw(hprof, (uint8_t[]){0xfe, 0, 0, 0, (uint8_t)heap}, 5);
    put(hprof->file, 0, hprof->id_size);
}

void hprof_end_segment(Hprof *hprof)
{
    if (hprof->segment)
        store(hprof->file->data + hprof->segment - 4, hprof->file->len - hprof->segment, 4);
    hprof->segment = 0;
    g_byte_array_append(hprof->file, hprof->names->data, hprof->names->len);
    g_byte_array_set_size(hprof->names, 0);
}

static void put_class(Hprof *hprof, const JavaClass *class)
{
    const JavaClass *super = g_hash_table_lookup(hprof->classes, class->super);
    begin_record(hprof, 0x20, class->id);
    put(hprof->file, 0, 4);
    put(hprof->file, super ? super->id : 0, hprof->id_size);
    for (int i = 0; i < 5; i++)
        put(hprof->file, 0, hprof->id_size);
    put(hprof->file, locate(hprof, class, NULL, &(unsigned){0}) + (hprof->android ? 8 : 0), 4);
    put(hprof->file, class->static_count, 4);
    hprof_raw(hprof, class->statics->data, class->statics->len);
    put(hprof->file, g_strv_length(class->fields), 2);
    for (char **field = class->fields; *field; field++) {
        put(hprof->file, name_id(hprof, *field + 1), hprof->id_size);
        put(hprof->file, type_of(**field), 1);
    }
}

void hprof_end_dump(Hprof *hprof)
{
    hprof_end_segment(hprof);
    for (size_t i = hprof->class_order->len; i-- > 0;)
        put_class(hprof, hprof->class_order->pdata[i]);
    hprof_end_segment(hprof);
    put_header(hprof->file, 0x2c, 0);
    g_array_set_size(hprof->objects, 0);
}

const GByteArray *hprof_bytes(const Hprof *hprof)
{
    return hprof->file;
}
