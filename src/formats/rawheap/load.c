/* Builds the index: addresses, then types, then classes, then references. The dump is read in place. */
#include "formats/rawheap/load.h"

#include "base/text.h"
#include "formats/ark_names.h"

#include <inttypes.h>

enum { GRAIN = 1 << 14, RECENT_SHAPES = 256 };

static void read_addresses(void *context, Object begin, Object end, uint64_t *addresses)
{
    const Raw copy = *(const Raw *)context, *raw = &copy;
    const Segment *segment = raw->segments;
    for (Object object = begin; object < end; object++) {
        segment = raw_segment_from(raw, segment, object);
        addresses[object - begin] = raw_address_at(raw, raw->file, segment_entry(segment, object));
    }
}

typedef struct {
    Load *load;
    atomic_bool misplaced, string_lengths, ids_carried;
    _Atomic uint64_t words, without_data, cross_references;
} Survey;

static void add_weak_entries(const Load *load, Object object)
{
    const Raw *raw = &load->raw;
    Table table = table_of_collection(raw, object, true);
    for (size_t entry = 0; FIRST_SLOT + table.first + entry * table.stride < table.body.words; entry++) {
        Object key = raw_target(raw, table_word(&table, entry, 0));
        Object value = raw_target(raw, table_word(&table, entry, 1));
        /* A value whose key is gone becomes its own key, so the entry can never keep it alive. */
        if (value != NO_OBJECT)
            builder_add_entry(load->builder, object, key == NO_OBJECT ? value : key, value, 0);
    }
}

/* The kinds that the survey looks into. */
static const uint64_t SURVEYED = UINT64_C(1) << KIND_FUNCTION | UINT64_C(1) << KIND_SHAPE |
                                 UINT64_C(1) << KIND_MODULE | UINT64_C(1) << KIND_GLOBAL |
                                 UINT64_C(1) << KIND_NATIVE_POINTER | UINT64_C(1) << KIND_WEAK_TABLE |
                                 UINT64_C(1) << KIND_CROSS_REFERENCE;

static void survey_special(Survey *survey, Object object, Kind kind)
{
    Load *load = survey->load;
    const Raw *raw = &load->raw;
    Body body = raw_body(raw, object);
    if (kind == KIND_MODULE || kind == KIND_GLOBAL ||
        (kind == KIND_FUNCTION && word_is_pointer(body_word(&body, raw->types->word.proto_or_shape)))) {
        bitset_add(load->singular, object);
    } else if (kind == KIND_SHAPE && raw->dialect.version == 1) {
        Shape shape = shape_read(raw, object);
        if (shape_has_raw_slots(&shape))
            bitset_add(load->raw_shapes, object);
    } else if (kind == KIND_NATIVE_POINTER) {
        builder_add_native(load->builder, object,
                           raw->dialect.version == 1
                               ? bytes_le32(body.bytes, raw->types->word.binding_size * 8)
                               : bytes_le32(raw->file, raw_entry(raw, object) + 16));
    } else if (kind == KIND_WEAK_TABLE && raw->dialect.weak_entries) {
        add_weak_entries(load, object);
    } else if (kind == KIND_CROSS_REFERENCE) {
        survey->cross_references++;
    }
}

typedef struct {
    uint64_t address;
    Object shape;
    uint8_t type;
} KnownShape;

static KnownShape look_up_shape(const Raw *raw, uint64_t address)
{
    Object shape = raw_target(raw, address);
    bool whole = raw_body(raw, shape).words > raw->types->word.bit_field;
    return (KnownShape){address, shape, whole ? (uint8_t)raw_shape_bits(raw, shape) : UNKNOWN_TYPE};
}

/* Version 1 stores nothing but a string in a word or less. That tells one whose hidden class was cut off, or
 * is only half there, as on a 32-bit device. */
static uint8_t type_without_shape(const Raw *raw, Object object)
{
    uint32_t stored = bytes_le32(raw->file, raw_entry(raw, object + 1) + 20) -
                      bytes_le32(raw->file, raw_entry(raw, object) + 20);
    return object + 1 < raw->count && (stored == 4 || stored == 8) ? (uint8_t)raw->types->flat_string
                                                                   : UNKNOWN_TYPE;
}

/* Finds each object's hidden class, type and size field. */
static void survey_range(void *context, size_t begin, size_t end)
{
    Survey *survey = context;
    Load *load = survey->load;
    const Raw copy = load->raw, *raw = &copy;
    KnownShape recent[RECENT_SHAPES];
    for (size_t i = 0; i < RECENT_SHAPES; i++)
        recent[i] = (KnownShape){0, NO_OBJECT, UNKNOWN_TYPE};
    uint64_t words = 0, without_data = 0;
    bool string_lengths = false, ids_carried = false;
    const Segment *segment = raw->segments;
    for (Object object = (Object)begin; object < end && !survey->misplaced; object++) {
        segment = raw_segment_from(raw, segment, object);
        uint64_t entry = segment_entry(segment, object);
        Body body = segment_body(raw, segment, object);
        uint64_t address = body_shape_word(&body);
        KnownShape *known = &recent[address / 8 % RECENT_SHAPES];
        if (known->address != address)
            *known = look_up_shape(&load->raw, address);
        load->shapes[object] = known->shape;
        uint32_t size = load->builder->shallow[object] = entry_size_field(raw, entry);
        if (raw->dialect.version == 1) {
            load->type_numbers[object] =
                known->type == UNKNOWN_TYPE ? type_without_shape(&load->raw, object) : known->type;
            if (G_UNLIKELY(body.bytes.size - 1 >= MAX(size, 8)) && !load->container.cut_short)
                survey->misplaced = true;
        }
        Kind kind = raw_type(raw, object)->kind;
        string_lengths |= (kind == KIND_STRING) & ark_cannot_be_size(size);
        ids_carried |= (uint32_t)entry_id(raw, entry) != (uint32_t)ark_fresh_id(object);
        without_data += body.words == 0;
        words += body.words;
        if (SURVEYED >> kind & 1)
            survey_special(survey, object, kind);
    }
    survey->words += words;
    survey->without_data += without_data;
    if (string_lengths)
        survey->string_lengths = true;
    if (ids_carried)
        survey->ids_carried = true;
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
    gint64 seconds = (gint64)(time / (time > UINT64_C(100000000000000000) ? 1000000000 : 1000000));
    g_autoptr(GDateTime) taken = time ? g_date_time_new_from_unix_utc(seconds) : NULL;
    g_autofree char *date = taken ? g_date_time_format(taken, "%F %T UTC") : NULL;
    if (date)
        builder_note(builder, "Taken", "%s", date);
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

    Survey survey = {.load = load};
    task_begin(load->task, "Reading types", builder->count);
    task_for(load->task, builder->count, GRAIN, survey_range, &survey);
    if (!task_check(load->task, error))
        return false;
    if (survey.misplaced)
        return failure(error, "is corrupt: the offsets in its object table are out of order");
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
