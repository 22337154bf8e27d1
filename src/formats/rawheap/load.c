/* Builds the index: addresses, then types, then classes, then references. The dump is read in place. */
#include "formats/rawheap/load.h"

#include "base/text.h"
#include "formats/ark_names.h"
#include "formats/rawheap/survey.h"

#include <inttypes.h>

static void read_addresses(void *context, Object begin, Object end, uint64_t *addresses)
{
    const Raw copy = *(const Raw *)context, *raw = &copy;
    const Segment *segment = raw->segments;
    for (Object object = begin; object < end; object++) {
        segment = raw_segment_from(raw, segment, object);
        addresses[object - begin] = raw_address_at(raw, raw->file, segment_entry(segment, object));
    }
}

/* The first napi_ref that holds each object, as a detail for its root. */
static GHashTable *read_napi_references(const Load *load)
{
    GHashTable *details = g_hash_table_new(NULL, NULL);
    Bytes table = load->container.references;
    size_t stride = 8 + load->container.address_width;
    for (size_t at = table.size; at >= stride; at -= stride) {
        g_autofree char *detail = g_strdup_printf("napi_ref 0x%" PRIx64, bytes_le64(table, at - stride));
        Object object = raw_find(&load->raw, raw_address_at(&load->raw, table, at - stride + 8));
        g_hash_table_insert(details, GUINT_TO_POINTER(object),
                            GUINT_TO_POINTER(builder_text(load->builder, detail)));
    }
    if (table.size)
        builder_note(load->builder, "Tracked napi_refs", "%s", figure_count(table.size / stride).text);
    return details;
}

static void add_roots(const Load *load)
{
    static const struct {
        const char *name;
        RootSort sort;
    } kinds[ROOT_GROUPS + 1] = {{"local handle", ROOT_LOCAL},
                                {"global handle", ROOT_NATIVE},
                                {"VM", ROOT_VM},
                                {"stack frame", ROOT_FRAME},
                                {"unspecified", ROOT_VM}};
    const Container *container = &load->container;
    g_autoptr(GHashTable) details = read_napi_references(load);
    auto_pages Bitset *grouped = bitset_new(load->raw.count);
    for (size_t group = 0; group <= ROOT_GROUPS; group++) {
        Bytes list = group < ROOT_GROUPS ? container->groups[group] : container->roots;
        Root root = {.kind = builder_text(load->builder, kinds[group].name), .sort = kinds[group].sort};
        for (size_t at = 0; at < list.size; at += container->address_width) {
            Object object = raw_find(&load->raw, raw_address_at(&load->raw, list, at));
            if (object == NO_OBJECT || (!bitset_claim(grouped, object) && group == ROOT_GROUPS))
                continue;
            if (root.sort == ROOT_NATIVE)
                root.detail = GPOINTER_TO_UINT(g_hash_table_lookup(details, GUINT_TO_POINTER(object)));
            builder_add_root(load->builder, object, root, 0);
        }
    }
}

static void describe_header(const Load *load)
{
    Builder *builder = load->builder;
    Bytes header = load->container.header;
    builder->facts.format =
        builder_text(builder, load->container.version == 1 ? "rawheap 1.0.0" : "rawheap 2.0.0");
    uint64_t time = bytes_le64(header, 8);
    bool nanoseconds = time > UINT64_C(100000000000000000); /* else microseconds */
    builder_note_time(builder, time / (nanoseconds ? 1000000000 : 1000000));
    if (header.size >= LONG_HEADER && bytes_u8(header, 48)) {
        g_autofree char *exhausted = g_strdup_printf("%.16s%s%.32s", header.data + 48,
                                                     bytes_u8(header, 16) ? ", " : "", header.data + 16);
        builder->facts.exhausted = builder_text(builder, exhausted);
    }
}

static void describe_limits(const Load *load, const Survey *survey, size_t repeats)
{
    Builder *builder = load->builder;
    const Container *container = &load->container;
    builder->facts.incomplete |= container->cut_short;
    builder->facts.advice = builder_text(builder, ARK_ADVICE);
    if (survey->ids_carried && !builder->facts.exhausted)
        builder->facts.has |= HAS_LASTING_IDS;
    uint64_t missing = survey->without_data + container->claimed_objects - container->objects;
    if (container->cut_short && missing)
        builder_warn(builder, "Cut short: the contents and references of %s of its %s objects are missing.",
                     figure_count(missing).text, figure_count(container->claimed_objects).text);
    else if (container->cut_short)
        builder_warn(builder, "Cut short: the end of the file is missing.");
    if (container->version == 2)
        builder_limit(builder, "A 2.0.0 rawheap has no property names, values or weak references.");
    else if (!(builder->facts.has & HAS_FIELD_NAMES))
        builder_limit(builder, "This release writes no property names.");
    builder_limit(builder,
                  "A rawheap has no string contents, except keys, and no names of captured variables.");
    if (load->raw.dialect.string_lengths)
        builder_limit(builder, "Sizes of strings are estimated from their lengths.");
    if (container->group_count < ROOT_GROUPS)
        builder_limit(builder, "This release does not tell all kinds of root apart.");
    if (survey->cross_references)
        builder_warn(builder,
                     "This is the dynamic half of a hybrid app's heap: %s objects stand for the static "
                     "runtime's, whose references are in the static_jsheap file.",
                     figure_count(survey->cross_references).text);
    if (repeats)
        builder_limit(builder,
                      "%s objects share an address with another, so some references lead to the wrong one.",
                      figure_count(repeats).text);
}

static void keep_columns(Load *load)
{
    Store *store = load->builder->store;
    size_t count = load->raw.count;
    store_put(store, "rawheap.type", g_steal_pointer(&load->type_numbers), count);
    store_put(store, "rawheap.shape", g_steal_pointer(&load->shapes), count * sizeof(Object));
    if (load->token_offsets)
        store_put(store, "rawheap.tokens", g_steal_pointer(&load->token_offsets),
                  (count + 1) * sizeof(uint32_t));
    store_put_copy(store, "rawheap.types", &load->types, sizeof load->types);
    store_put_copy(store, "rawheap.dialect", &load->raw.dialect, sizeof(Dialect));
    store_put_copy(store, "rawheap.segments", load->raw.segments, load->raw.segment_count * sizeof(Segment));
}

static void prepare(Load *load, Bytes file)
{
    const Container *container = &load->container;
    const Segment *segments = (const Segment *)(void *)container->segments->data;
    Object count = load->builder->count;
    load->type_numbers = pages_new(uint8_t, count);
    load->shapes = pages_new(Object, count);
    load->token_offsets = container->version == 2 ? pages_new(uint32_t, count + 1) : NULL;
    load->singular = bitset_new(count);
    load->raw_shapes = bitset_new(count);
    /* Regions are numbered as they are met, so the first object's is among the first. */
    Dialect dialect = {.version = container->version,
                       .region_first = bytes_le16(file, segments->table) < 256,
                       .weak_entries = container->version == 1 && container->header.size >= LONG_HEADER};
    load->raw = (Raw){.file = file,
                      .dialect = dialect,
                      .count = count,
                      .types = &load->types,
                      .segments = segments,
                      .segment_count = container->segments->len,
                      .token_offsets = load->token_offsets,
                      .type_numbers = load->type_numbers,
                      .shapes = load->shapes};
    load->builder->facts.has = HAS_OBJECTS | (container->version == 1 ? HAS_VALUES : 0);
}

static bool run_steps(Load *load, Bytes file, const LoadOptions *options, GError **error)
{
    Builder *builder = load->builder;
    if (!container_parse(&load->container, file, error) ||
        !builder_set_count(builder, load->container.objects, error))
        return false;
    if (builder->count == 0)
        return failure(error, "holds no objects");
    prepare(load, file);
    const Segment *first = load->raw.segments, *last = first + load->raw.segment_count - 1;
    if (load->container.version == 2 && last->end - first->base > UINT32_MAX)
        return failure(error, "has more references than the addresses of a 2.0.0 rawheap can tell apart");
    size_t repeats;
    load->raw.addresses =
        address_map_build(builder->store, builder->count, read_addresses, &load->raw, load->task, &repeats);
    if (!task_check(load->task, error) || !load_metadata(load, options->metadata, error))
        return false;

    Survey survey;
    if (!survey_objects(&survey, load, error))
        return false;
    load->raw.dialect.string_lengths = survey.string_lengths;

    load_classes(load);
    if (!task_check(load->task, error))
        return false;
    add_roots(load);
    describe_header(load);
    describe_limits(load, &survey, repeats);
    keep_columns(load);
    return load_references(load, survey.words, error);
}

bool rawheap_load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    Load load = {.builder = builder, .task = task};
    bool loaded = run_steps(&load, file, options, error);
    container_clear(&load.container);
    pages_free(load.type_numbers);
    pages_free(load.shapes);
    pages_free(load.token_offsets);
    pages_free(load.singular);
    pages_free(load.raw_shapes);
    return loaded;
}
