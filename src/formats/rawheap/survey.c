#include "formats/rawheap/survey.h"

#include "formats/ark_names.h"

enum { GRAIN = 1 << 14, RECENT_SHAPES = 256 };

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
                               : bytes_le32(raw->file, raw_entry(raw, object) + V2_ENTRY_NATIVE_SIZE));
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
    return (KnownShape){address, shape, raw_type_in_shape(raw, shape)};
}

/* Version 1 stores nothing but a string in a word or less. That tells one whose hidden class was cut off, or
 * is only half there, as on a 32-bit device. */
static uint8_t type_without_shape(const Raw *raw, Object object)
{
    uint32_t stored = bytes_le32(raw->file, raw_entry(raw, object + 1) + V1_ENTRY_OFFSET) -
                      bytes_le32(raw->file, raw_entry(raw, object) + V1_ENTRY_OFFSET);
    return object + 1 < raw->count && (stored == 4 || stored == 8) ? (uint8_t)raw->types->flat_string
                                                                   : UNKNOWN_TYPE;
}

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

bool survey_objects(Survey *survey, Load *load, GError **error)
{
    *survey = (Survey){.load = load};
    task_begin(load->task, "Reading types", load->raw.count);
    task_for(load->task, load->raw.count, GRAIN, survey_range, survey);
    if (!task_check(load->task, error))
        return false;
    return !survey->misplaced ||
           failure(error, "is corrupt: the offsets in its object table are out of order");
}
