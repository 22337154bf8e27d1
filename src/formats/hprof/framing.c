#include "formats/hprof/framing.h"

#include "formats/hprof/java.h"

#define MAGIC "JAVA PROFILE "

enum { HEADER_BYTES = 31, RECORD_HEADER_BYTES = 9, LONGEST_NAME = 1024 };

enum {
    RECORD_STRING = 0x01,
    RECORD_LOAD_CLASS = 0x02,
    RECORD_FRAME = 0x04,
    RECORD_TRACE = 0x05,
    RECORD_DUMP = 0x0c,
    RECORD_SEGMENT = 0x1c,
    RECORD_DUMP_END = 0x2c,
};

bool framing_recognise(Bytes start)
{
    return bytes_match(start, 0, MAGIC);
}

static bool read_header(Framing *framing, Bytes file, GError **error)
{
    static const char *const versions[] = {"1.0.1", "1.0.2", "1.0.3"};
    size_t at = strlen(MAGIC);
    if (file.size < HEADER_BYTES)
        return failure(error, "is cut short inside its HPROF header");
    if (bytes_match(file, at + 5, ", created"))
        return failure(error, "is a text profile; run the hprof agent with format=b");
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        if (bytes_match(file, at, versions[i]) && bytes_u8(file, at + 5) == '\0')
            framing->version = versions[i];
    if (!framing->version)
        return failure(error, "is of an HPROF version other than 1.0.1, 1.0.2 and 1.0.3");
    framing->id_size = bytes_be32(file, at + 6);
    framing->milliseconds = bytes_be64(file, at + 10);
    if (framing->id_size != 4 && framing->id_size != 8)
        return failure(error, "is corrupt: its ids are said to take %u bytes, not 4 or 8", framing->id_size);
    return true;
}

Claims framing_claims(Bytes start)
{
    Framing framing = {0};
    return (Claims){.reference_bytes =
                        read_header(&framing, start, NULL) ? framing.id_size : sizeof(uint64_t)};
}

static void enter(Framing *framing, Directory directory, uint64_t key, Bytes body)
{
    Keyed entry = {key, framing->bodies->len};
    g_array_append_val(framing->directories[directory], entry);
    g_array_append_val(framing->bodies, body);
}

static void enter_record(Framing *framing, uint8_t tag, Bytes body)
{
    unsigned id_size = framing->id_size;
    if (tag == RECORD_STRING || tag == RECORD_FRAME) {
        enter(framing, tag == RECORD_STRING ? DIRECTORY_STRINGS : DIRECTORY_FRAMES, read_id(body, 0, id_size),
              body);
    } else if (tag == RECORD_LOAD_CLASS) {
        enter(framing, DIRECTORY_CLASS_SERIALS, bytes_be32(body, 0), body);
        enter(framing, DIRECTORY_CLASSES, read_id(body, 4, id_size), body);
    } else if (tag == RECORD_TRACE) {
        enter(framing, DIRECTORY_TRACES, bytes_be32(body, 0), body);
    }
}

/* A key may come back with a new meaning for a later dump, so the last record before the chosen dump ends is
 * the one that holds. */
static void sort_directory(GArray *directory, unsigned bodies_before_end)
{
    Keyed *entries = (Keyed *)(void *)directory->data;
    unsigned kept = 0;
    sort_keyed(entries, directory->len);
    for (size_t i = 0; i < directory->len; i++) {
        if (kept == 0 || entries[kept - 1].key != entries[i].key)
            entries[kept++] = entries[i];
        else if (entries[i].item < bodies_before_end)
            entries[kept - 1] = entries[i];
    }
    g_array_set_size(directory, kept);
}

/* Older JVMs write a length of zero and mend it at the record's end, which a killed one never reaches. */
static bool is_unfinished(const Cursor *cursor, uint32_t length)
{
    uint8_t next = bytes_u8(cursor->bytes, cursor->at);
    return length == 0 && next >= TAG_CLASS && next <= TAG_PRIMITIVE_ARRAY;
}

/* Returns whether the file ends inside a record. */
static bool read_body(Framing *framing, Bytes file, unsigned chosen, Task *task)
{
    Cursor cursor = {file, HEADER_BYTES};
    DumpExtent *open = NULL;
    unsigned bodies_before_end = 0;
    task_begin(task, "Reading names", 0);
    while (cursor_left(&cursor) >= RECORD_HEADER_BYTES && !task_cancelled(task)) {
        Bytes header = cursor_take(&cursor, RECORD_HEADER_BYTES);
        uint8_t tag = bytes_u8(header, 0);
        uint64_t length = bytes_be32(header, 5);
        bool of_dump = tag == RECORD_DUMP || tag == RECORD_SEGMENT;
        if (of_dump && is_unfinished(&cursor, (uint32_t)length))
            length = UINT64_MAX;
        Bytes body = bytes_slice(file, cursor.at, length);
        cursor_take(&cursor, length);
        if (of_dump) {
            if (!open || tag == RECORD_DUMP) {
                g_array_append_val(framing->dumps, ((DumpExtent){.cut_short = true}));
                open = &g_array_index(framing->dumps, DumpExtent, framing->dumps->len - 1);
            }
            open->bytes += body.size;
            if (framing->dumps->len - 1 == chosen) {
                g_array_append_val(framing->segments, body);
                bodies_before_end = framing->bodies->len;
            }
        } else if (!cursor.overrun) {
            enter_record(framing, tag, body);
        }
        if (open && !cursor.overrun && (tag == RECORD_DUMP || tag == RECORD_DUMP_END)) {
            open->cut_short = false;
            open = NULL;
        }
    }
    for (size_t i = 0; i < DIRECTORY_COUNT; i++)
        sort_directory(framing->directories[i], bodies_before_end);
    return cursor.overrun || cursor_left(&cursor) > 0;
}

bool framing_read(Framing *framing, Bytes file, unsigned dump, Task *task, GError **error)
{
    *framing = (Framing){.dumps = g_array_new(false, false, sizeof(DumpExtent)),
                         .segments = g_array_new(false, false, sizeof(Bytes)),
                         .bodies = g_array_new(false, false, sizeof(Bytes))};
    for (size_t i = 0; i < DIRECTORY_COUNT; i++)
        framing->directories[i] = g_array_new(false, false, sizeof(Keyed));
    if (!read_header(framing, file, error))
        return false;
    bool cut_short = read_body(framing, file, dump, task);
    if (!task_check(task, error))
        return false;
    if (framing->dumps->len == 0)
        return failure(error, cut_short ? "is cut short before its first object"
                                        : "is an HPROF file without a heap dump");
    if (dump >= framing->dumps->len)
        return failure(error, "has no dump %u; it holds %u", dump + 1, framing->dumps->len);
    return true;
}

void framing_clear(Framing *framing)
{
    g_array_unref(framing->dumps);
    g_array_unref(framing->segments);
    g_array_unref(framing->bodies);
    for (size_t i = 0; i < DIRECTORY_COUNT; i++)
        g_array_unref(framing->directories[i]);
}

Bytes framing_find(const Framing *framing, Directory directory, uint64_t key)
{
    const Keyed *found = find_keyed(framing->directories[directory], key);
    return found ? g_array_index(framing->bodies, Bytes, found->item) : (Bytes){0};
}

char *framing_string(const Framing *framing, uint64_t id)
{
    Bytes body = framing_find(framing, DIRECTORY_STRINGS, id);
    if (body.size <= framing->id_size)
        return NULL;
    GString *text = g_string_sized_new(MIN(body.size, LONGEST_NAME));
    append_modified_utf8(text, bytes_slice(body, framing->id_size, LONGEST_NAME));
    return g_string_free(text, false);
}

/* [[Ljava/lang/Object; and [I, less their brackets. */
static void append_descriptor(GString *out, const char *descriptor)
{
    static const char letters[] = "ZCFDBSIJ";
    const char *letter = descriptor[0] && !descriptor[1] ? strchr(letters, descriptor[0]) : NULL;
    if (letter)
        g_string_append(out, primitive_name((unsigned)(TYPE_BOOLEAN + (letter - letters))));
    else if (descriptor[0] == 'L')
        g_string_append_len(out, descriptor + 1, (gssize)strcspn(descriptor + 1, ";"));
    else
        g_string_append(out, descriptor);
}

/* The JVM ends a hidden class's name with its address, and numbers lambdas as it links them. Both differ from
 * run to run, and would keep two dumps from being compared. */
static void drop_run_marks(GString *name)
{
    const char *lambda = strstr(name->str, "$$Lambda");
    if (lambda && strpbrk(lambda, "+/.")) {
        g_string_truncate(name, (size_t)(lambda - name->str) + strlen("$$Lambda"));
        return;
    }
    const char *address = strstr(name->str, "+0x");
    if (address)
        g_string_truncate(name, (size_t)(address - name->str));
}

char *framing_class_name(const Framing *framing, Bytes load_class)
{
    unsigned id_size = framing->id_size;
    g_autofree char *written =
        load_class.size ? framing_string(framing, read_id(load_class, 8 + id_size, id_size)) : NULL;
    if (!written)
        return NULL;
    size_t dimensions = strspn(written, "[");
    GString *name = g_string_new(dimensions ? NULL : written);
    if (dimensions)
        append_descriptor(name, written + dimensions);
    drop_run_marks(name);
    while (dimensions-- > 0)
        g_string_append(name, "[]");
    return g_strdelimit(g_string_free(name, false), "/", '.');
}
