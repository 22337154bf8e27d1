/* Chooses the metadata. A wrong one breaks rules that hold in every release, so candidates are tried on a
 * sample. */
#include "formats/rawheap/load.h"

#include "base/json_text.h"

enum { SAMPLE = 8000, METHOD_WORD = 4, SCOPE_WORD = 8 };

static uint8_t stated_type(const Raw *raw, Object object)
{
    if (object >= raw->count)
        return UNKNOWN_TYPE;
    return raw->dialect.version == 2 ? raw->type_numbers[object]
                                     : raw_type_in_shape(raw, raw_read_shape(raw, object));
}

static bool leads_astray(const Raw *raw, Object function, size_t word, Kind expected, Kind other)
{
    Kind kind = raw->types->of[stated_type(raw, raw_follow(raw, function, word))].kind;
    return kind != KIND_UNKNOWN && kind != expected && kind != other;
}

static bool breaks_a_rule(const Raw *raw, Object object)
{
    uint8_t number = stated_type(raw, object);
    const Type *type = &raw->types->of[number];
    Body body = raw_body(raw, object);
    Object shape = raw_read_shape(raw, object);
    uint64_t size = entry_size_field(raw, raw_entry(raw, object));
    if (number == UNKNOWN_TYPE)
        return raw_body(raw, shape).words > 0;
    if (type->kind == KIND_UNKNOWN || (shape == object && type->kind != KIND_SHAPE))
        return true;
    if (type->kind == KIND_FUNCTION && (leads_astray(raw, object, METHOD_WORD, KIND_METHOD, KIND_METHOD) ||
                                        leads_astray(raw, object, SCOPE_WORD, KIND_SCOPE, KIND_GLOBAL_SCOPE)))
        return true;
    if (raw->dialect.version == 2)
        return type->js_object && size < type->words * 8U;
    if (type->kind != KIND_STRING && body.bytes.size != size)
        return true;
    if (type->array && !type->opaque && type->kind != KIND_GLOBAL_SCOPE)
        return size != 16 + 8 * (uint64_t)bytes_le32(body.bytes, 8);
    uint32_t first_inline = shape_read(raw, shape).first_inline;
    return (type->kind == KIND_FUNCTION || type->kind == KIND_ARRAY) && first_inline != type->words;
}

/* Finds where the first `count` objects start. Tells whether each section passed ends exactly where it
 * should. */
static bool walk_tokens(Load *load, Object count)
{
    const Raw *raw = &load->raw;
    bool exact = true;
    for (size_t i = 0; i < raw->segment_count && raw->segments[i].first < count; i++) {
        const Segment segment = raw->segments[i];
        Bytes section = bytes_slice(raw->file, 0, segment.end);
        uint64_t origin = raw->segments->base, end = MIN(segment.first + segment.count, count);
        TokenCursor cursor;
        token_cursor_start(&cursor, section, segment.base);
        uint64_t at = segment.base;
        for (Object object = (Object)segment.first; object < end; object++) {
            uint64_t entry = segment_entry(&segment, object);
            uint8_t number = (uint8_t)MIN(bytes_le32(section, entry + V2_ENTRY_TYPE), UNKNOWN_TYPE);
            load->type_numbers[object] = number;
            load->token_offsets[object] = (uint32_t)(MIN(at, segment.end) - origin);
            uint32_t words = entry_size_field(raw, entry) / 8;
            at = token_cursor_skip(&cursor, load->types.of[number].kind == KIND_STRING ? 1 : words);
        }
        load->token_offsets[end] = (uint32_t)(MIN(at, segment.end) - origin);
        exact &= at == segment.end;
    }
    return exact || load->container.cut_short;
}

static size_t count_violations(Load *load, const json_t *metadata)
{
    if (!types_from_metadata(&load->types, metadata, NULL, NULL))
        return SIZE_MAX;
    Raw sample = load->raw;
    size_t violations = 0;
    if (sample.dialect.version == 2) {
        sample.count = MIN(sample.count, 4 * SAMPLE);
        violations += !walk_tokens(load, sample.count) && sample.count == load->raw.count;
    }
    /* An object that the end of the file cuts through is no evidence. */
    for (size_t object = 0; object < sample.count; object += sample.count / SAMPLE + 1)
        if (raw_body(&sample, (Object)object + 1).words > 0)
            violations += breaks_a_rule(&sample, (Object)object);
    return violations;
}

typedef struct {
    json_t *metadata;
    size_t violations;
    const char *release; /* NULL if the metadata was given */
} Choice;

/* The metadata at hand gives way only to one that is far better: dead objects break rules under any. */
static void try_releases(Load *load, Choice *choice)
{
    size_t limit = choice->violations / 4;
    for (size_t release = g_strv_length((char **)releases); release-- > 0 && limit > 0;) {
        json_t *candidate = release_metadata(release);
        size_t violations = count_violations(load, candidate);
        if (violations < limit) {
            json_decref(choice->metadata);
            *choice = (Choice){json_incref(candidate), violations, releases[release]};
            limit = violations;
        }
        json_decref(candidate);
    }
}

/* Wrong types may hide leaks, so such a dump counts as incomplete and is never called clean. */
static void report_choice(Load *load, const Choice *choice)
{
    Builder *builder = load->builder;
    size_t tolerated = choice->release ? 0 : MIN(load->raw.count, SAMPLE) / 50;
    if (choice->violations > tolerated) {
        builder_warn(builder, "%s, so types may be wrong. Give the device's metadata.json with --metadata.",
                     choice->release ? "The dump has no usable metadata and no known release fits it"
                                     : "The metadata does not fit the dump");
        builder->facts.incomplete = true;
    } else if (choice->release) {
        builder_limit(builder, "The dump has no usable metadata; that of release %s fits it and was used.",
                      choice->release);
    }
}

static json_t *read_file(const char *path, GError **error)
{
    g_autoptr(GString) text = json_text_read(path, error);
    json_t *metadata = text ? json_text_parse(json_text_bytes(text), error) : NULL;
    g_prefix_error(error, "--metadata %s: ", path);
    return metadata;
}

bool load_metadata(Load *load, const char *path, GError **error)
{
    Choice choice = {path ? read_file(path, error) : json_text_parse(load->container.metadata, NULL)};
    if (path && !choice.metadata)
        return false;
    choice.violations = count_violations(load, choice.metadata);
    if (!path)
        try_releases(load, &choice);
    bool described = types_from_metadata(&load->types, choice.metadata, load->builder, error);
    json_decref(choice.metadata);
    if (!described)
        return false;
    report_choice(load, &choice);
    if (load->raw.dialect.version == 2 && !walk_tokens(load, load->raw.count))
        return failure(error, "%s: its references do not add up to its objects' sizes",
                       path ? "is corrupt or does not fit the metadata given" : "is corrupt");
    return true;
}
