/* GC roots, with the thread and the stack frame that hold them. */
#include "formats/hprof/load.h"

enum { LONGEST_THREAD_NAME = 80 };

/* What follows a root's id. */
typedef enum { THEN_NOTHING, THEN_ID, THEN_THREAD, THEN_FRAME, THEN_TRACE } Sequel;

typedef struct {
    const char *name;
    Sequel sequel;
    RootSort sort;
    Ref marks;
} RootKind;

enum { TAG_UNREACHABLE = 0x90 };

static const RootKind root_kinds[256] = {
    [0x01] = {"JNI global", THEN_ID, ROOT_NATIVE},
    [0x02] = {"JNI local", THEN_FRAME, ROOT_LOCAL},
    [0x03] = {"Java frame", THEN_FRAME, ROOT_FRAME},
    [0x04] = {"native stack", THEN_THREAD, ROOT_FRAME},
    [0x05] = {"sticky class"},
    [0x06] = {"thread block", THEN_THREAD, ROOT_FRAME},
    [0x07] = {"monitor used", .marks = REF_POOR},
    [0x08] = {"thread object", THEN_TRACE},
    [0x89] = {"interned string"},
    [0x8a] = {"finalizing", .marks = REF_POOR},
    [0x8b] = {"debugger", .marks = REF_POOR},
    [0x8c] = {"reference cleanup", .marks = REF_POOR},
    [0x8d] = {"VM internal"},
    [0x8e] = {"JNI monitor", THEN_FRAME, ROOT_LOCAL},
    [TAG_UNREACHABLE] = {"unreachable"},
    [0xff] = {"unknown"},
};

unsigned root_record_size(uint8_t tag, unsigned id_size)
{
    const unsigned sequels[] = {[THEN_ID] = id_size, [THEN_THREAD] = 4, [THEN_FRAME] = 8, [THEN_TRACE] = 8};
    return root_kinds[tag].name ? id_size + sequels[root_kinds[tag].sequel] : 0;
}

typedef struct {
    const RootKind *kind;
    Object object;
    uint32_t thread; /* a serial number */
    uint32_t place;  /* the frame's number or the trace's serial number */
} RootRecord;

static RootRecord read_root(const Load *load, size_t number)
{
    const Java *java = &load->java;
    uint64_t at = g_array_index(load->roots, uint64_t, number), rest = at + 1 + java->dialect.id_size;
    return (RootRecord){&root_kinds[bytes_u8(java->file, at)],
                        java_find(java, read_id(java->file, at + 1, java->dialect.id_size)),
                        bytes_be32(java->file, rest), bytes_be32(java->file, rest + 4)};
}

/* Appends " at Class.method(File.java:12)", or nothing if the trace has no such frame. */
static bool append_frame(const Load *load, uint32_t trace_serial, uint32_t number, GString *out)
{
    const Framing *framing = &load->framing;
    unsigned id_size = framing->id_size;
    Bytes trace = framing_find(framing, DIRECTORY_TRACES, trace_serial);
    if (number >= bytes_be32(trace, 8))
        return false;
    Bytes frame =
        framing_find(framing, DIRECTORY_FRAMES, read_id(trace, 12 + (uint64_t)number * id_size, id_size));
    Bytes load_class = framing_find(framing, DIRECTORY_CLASS_SERIALS, bytes_be32(frame, 4 * id_size));
    g_autofree char *written_class = framing_class_name(framing, load_class);
    g_autofree char *written_method = framing_string(framing, read_id(frame, id_size, id_size));
    g_autofree char *file = framing_string(framing, read_id(frame, 3 * id_size, id_size));
    if (frame.size == 0 || !written_class || !written_method)
        return false;

    ProguardClass *renames;
    int64_t line = (int32_t)bytes_be32(frame, 4 * id_size + 4);
    g_autofree char *class = proguard_class(load->proguard, written_class, &renames);
    g_string_append_printf(out, " at %s.%s", class, proguard_method(renames, written_method, &line));
    if (line > 0)
        g_string_append_printf(out, "(%s:%" G_GINT64_FORMAT ")", file ? file : "", line);
    return true;
}

static void append_thread(const Load *load, const RootRecord *thread, GString *out)
{
    Value name = java_field(&load->java, load_classify(load, thread->object), "name");
    g_string_append(out, "thread \"");
    if (java_text(&load->java, load_classify(load, as_object(name)), LONGEST_THREAD_NAME, out))
        g_string_append_c(out, '"');
    else
        g_string_printf(out, "thread %u", thread->thread);
}

/* The main thread is never a leak; and in a dump made on running out of memory, the thread that did so has
 * the error's constructor on top of its stack. */
static void study_thread(Load *load, const RootRecord *thread)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) top = g_string_new(NULL);
    append_thread(load, thread, text);
    if (g_str_equal(text->str, "thread \"main\"") && java_is(&load->java, thread->object, TRAIT_THREAD))
        load->main_thread = thread->object;
    if (append_frame(load, thread->place, 0, top) &&
        g_str_has_prefix(top->str, " at java.lang.OutOfMemoryError.<init>")) {
        append_frame(load, thread->place, 1, text);
        builder_note(load->builder, "Out of memory", "%s", text->str);
    }
}

/* From serial numbers to the RootRecords of threads. */
static GHashTable *find_threads(Load *load)
{
    GHashTable *threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < load->roots->len; i++) {
        RootRecord root = read_root(load, i);
        if (root.kind->sequel == THEN_TRACE &&
            g_hash_table_insert(threads, GUINT_TO_POINTER(root.thread), g_memdup2(&root, sizeof root)))
            study_thread(load, &root);
    }
    return threads;
}

static NameId describe_holder(const Load *load, const RootRecord *root, GHashTable *threads)
{
    const RootRecord *thread = g_hash_table_lookup(threads, GUINT_TO_POINTER(root->thread));
    if (!thread)
        return 0;
    g_autoptr(GString) text = g_string_new(NULL);
    append_thread(load, thread, text);
    if (root->kind->sequel == THEN_FRAME)
        append_frame(load, thread->place, root->place, text);
    return builder_text(load->builder, text->str);
}

void hprof_add_roots(Load *load)
{
    g_autoptr(GHashTable) threads = find_threads(load);
    for (size_t i = 0; i < load->roots->len; i++) {
        RootRecord record = read_root(load, i);
        if (record.object == NO_OBJECT || record.kind == &root_kinds[TAG_UNREACHABLE])
            continue;
        Root root = {.kind = builder_text(load->builder, record.kind->name), .sort = record.kind->sort};
        if (record.kind->sequel >= THEN_THREAD)
            root.detail = describe_holder(load, &record, threads);
        builder_add_root(load->builder, record.object, root, record.kind->marks);
    }
}
