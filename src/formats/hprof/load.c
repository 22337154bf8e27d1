/* The order of a load, and what the summary says of the dump. */
#include "formats/hprof/load.h"

#include "base/text.h"
#include "formats/hprof/android.h"

static void read_addresses(void *context, Object begin, Object end, uint64_t *addresses)
{
    const Java java = *(const Java *)context;
    for (Object object = begin; object < end; object++)
        *addresses++ = java_id(&java, object);
}

static void list_dumps(Load *load)
{
    const GArray *dumps = load->framing.dumps;
    for (size_t i = 0; dumps->len > 1 && i < dumps->len; i++) {
        const DumpExtent *dump = &g_array_index(dumps, DumpExtent, i);
        g_autofree char *title = g_strdup_printf("heap dump of %s%s", figure_size(dump->bytes).text,
                                                 dump->cut_short ? ", cut short" : "");
        builder_add_dump(load->builder, title);
    }
}

static void note_origin(Load *load)
{
    Builder *builder = load->builder;
    const Sizes *sizes = &load->sizes;
    g_autofree char *format =
        g_strdup_printf("HPROF %s%s", load->framing.version, sizes->android ? " (Android)" : "");
    builder->facts.format = builder_text(builder, format);
    builder->facts.has = HAS_OBJECTS | HAS_FIELD_NAMES | HAS_VALUES | HAS_TEXT;

    builder_note_time(builder, load->framing.milliseconds / 1000);
    if (!sizes->android)
        builder_note(builder, "Object layout", "headers of %u bytes, references of %u, aligned to %u",
                     sizes->header, sizes->reference, sizes->alignment);
    if (load->proguard && load->renamed_classes)
        builder_note(builder, "Mapping", "%s classes renamed", figure_count(load->renamed_classes).text);
    else if (load->proguard)
        builder_warn(builder, "The mapping renames no class of this dump: it may be of another build.");
}

static void note_losses(Load *load, bool cut_short, size_t repeats)
{
    Builder *builder = load->builder;
    /* The cut itself leaves one segment with half a sub-record. */
    Bytes last = g_array_index(load->framing.segments, Bytes, load->framing.segments->len - 1);
    bool damaged = load->damaged_segments > 0 &&
                   !(cut_short && load->first_damage >= (uint64_t)(last.data - load->java.file.data));
    builder->facts.incomplete = cut_short || damaged || load->misfits > 0;
    if (cut_short)
        builder_warn(builder,
                     "The dump is cut short: objects and roots are missing, so live objects may look "
                     "unreachable.");
    if (damaged)
        builder_warn(builder,
                     "%s segment%s could not be read to the end; the first bad record is at byte %s.",
                     figure_count(load->damaged_segments).text, plural(load->damaged_segments),
                     figure_count(load->first_damage).text);
    if (load->misfits)
        builder_warn(builder,
                     "The class of %s object%s is missing or does not fit, so some fields are unknown.",
                     figure_count(load->misfits).text, plural(load->misfits));
    if (repeats)
        builder_limit(builder, "%s id%s came more than once; references lead to the first object.",
                      figure_count(repeats).text, plural(repeats));
}

static bool read_dump(Load *load, unsigned dump, GError **error)
{
    Java *java = &load->java;
    Store *store = load->builder->store;
    size_t repeats;
    java->dialect.id_size = load->framing.id_size;
    if (!hprof_find_objects(load, error))
        return false;
    java->addresses = address_map_build(store, java->count, read_addresses, java, load->task, &repeats);
    if (!task_check(load->task, error))
        return false;
    hprof_read_classes(load);
    hprof_find_sizes(load);
    list_dumps(load);
    note_origin(load);
    hprof_add_roots(load);
    if (!hprof_read_references(load, error))
        return false;
    if (load->main_thread != NO_OBJECT)
        load_mark_lasting(load, load->main_thread);
    android_finish_load(load);
    note_losses(load, g_array_index(load->framing.dumps, DumpExtent, dump).cut_short, repeats);
    store_put_copy(store, "hprof.dialect", &java->dialect, sizeof(Dialect));
    return true;
}

bool hprof_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    g_autoptr(Proguard) proguard = NULL;
    if (options->mappings && *options->mappings && !(proguard = proguard_read(options->mappings, error)))
        return false;
    g_autoptr(GArray) class_objects = g_array_new(false, false, sizeof(Object));
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) classes = g_array_new(false, false, sizeof(LoadedClass));
    g_autoptr(GArray) class_index = g_array_new(false, false, sizeof(Keyed));
    Load load = {.builder = builder,
                 .task = task,
                 .proguard = proguard,
                 .java.file = file,
                 .class_objects = class_objects,
                 .roots = roots,
                 .classes = classes,
                 .class_index = class_index,
                 .main_thread = NO_OBJECT};
    bool loaded = framing_read(&load.framing, file, options->dump, task, error) &&
                  read_dump(&load, options->dump, error);
    framing_clear(&load.framing);
    return loaded;
}
