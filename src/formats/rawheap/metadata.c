/* Chooses the metadata. A wrong one breaks rules that hold in every release, so candidates are tried on a
 * sample. */
#include "formats/rawheap/load.h"

#include "base/mapping.h"

enum { SAMPLE = 8000, METHOD_WORD = 4, SCOPE_WORD = 8 };

static uint8_t stated_type(const Raw *raw, Object object)
{
    if (object >= raw->count)
        return UNKNOWN_TYPE;
    if (raw->dialect.version == 2)
        return raw->type_numbers[object];
    Object shape = raw_read_shape(raw, object);
    return raw_body(raw, shape).words > raw->types->word.bit_field ? (uint8_t)raw_shape_bits(raw, shape)
                                                                   : UNKNOWN_TYPE;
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
    uint64_t size = raw_size_field(raw, object);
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

/* Version 2: the length of `count` tokens. Runs of non-references, which are most of them, pass eight at a
 * time. */
static uint64_t skip_tokens(Bytes file, uint64_t at, uint64_t count)
{
    const uint64_t all_none = UINT64_C(0x0101010101010101) * TOKEN_NONE;
    while (count > 0 && at < file.size) {
        uint64_t differs = bytes_le64(file, at) ^ all_none;
        uint64_t run = MIN(differs ? (uint64_t)__builtin_ctzll(differs) / 8 : 8, count);
        at += run;
        count -= run;
        if (count > 0 && run < 8) {
            at += token_length(bytes_u8(file, at));
            count--;
        }
    }
    return at + count;
}

/* Finds where the first `count` objects start. Tells whether each section passed ends exactly where it
 * should. */
static bool walk_tokens(Load *load, Object count)
{
    const Raw *raw = &load->raw;
    bool exact = true;
    for (size_t i = 0; i < raw->segment_count && raw->segments[i].first < count; i++) {
        const Segment *segment = &raw->segments[i];
        Bytes section = bytes_slice(raw->file, 0, segment->end);
        uint64_t at = segment->base, entry = segment->table,
                 end = MIN(segment->first + segment->count, count);
        for (uint64_t object = segment->first; object < end; object++, entry += segment->entry_size) {
            uint8_t number = load->type_numbers[object] =
                (uint8_t)MIN(bytes_le32(section, entry + 20), UNKNOWN_TYPE);
            bool string = load->types.of[number].kind == KIND_STRING;
            load->token_offsets[object] = MIN(at, segment->end);
            at = skip_tokens(section, at, string ? 1 : bytes_le32(section, entry + 4) / 8);
        }
        load->token_offsets[end] = MIN(at, segment->end);
        exact &= at == segment->end;
    }
    return exact;
}

static size_t count_violations(Load *load, const json_t *metadata)
{
    if (!types_from_metadata(&load->types, metadata, NULL, NULL))
        return SIZE_MAX;
    Raw sample = load->raw;
    sample.count = sample.dialect.version == 2 ? MIN(sample.count, 8 * SAMPLE) : sample.count;
    if (sample.dialect.version == 2)
        walk_tokens(load, sample.count);
    /* An object that the end of the file cuts through is no evidence. */
    size_t violations = 0, step = sample.count / SAMPLE + 1;
    for (size_t object = 0; object < sample.count; object += step)
        if (raw_body(&sample, (Object)object + 1).words > 0)
            violations += breaks_a_rule(&sample, (Object)object);
    return violations;
}

/* Replaces the metadata by a known release's that has fewer than `limit` violations, if there is one. */
static json_t *guess(Load *load, json_t *metadata, size_t limit)
{
    const char *chosen = NULL;
    for (size_t release = g_strv_length((char **)releases); release-- > 0 && limit > 0;) {
        json_t *candidate = release_metadata(release);
        size_t violations = count_violations(load, candidate);
        if (violations < limit) {
            json_decref(metadata);
            metadata = json_incref(candidate);
            chosen = releases[release];
            limit = violations;
        }
        json_decref(candidate);
    }
    if (chosen && limit == 0) {
        builder_limit(load->builder,
                      "The dump has no usable metadata; that of release %s fits it and was used.", chosen);
    } else if (chosen) {
        builder_limit(load->builder,
                      "The dump has no usable metadata and no known release fits it, so types may be "
                      "wrong. Give the device's metadata.json with --metadata.");
        load->builder->facts.has &= ~(uint32_t)HAS_VALUES;
    }
    return metadata;
}

static json_t *parse_json(Bytes text, json_error_t *problem)
{
    text = bytes_slice(text, bytes_match(text, 0, "\xef\xbb\xbf") ? 3 : 0, text.size);
    return json_loadb((const char *)text.data, text.size, 0, problem);
}

static json_t *read_file(const char *path, GError **error)
{
    g_autoptr(Mapping) file = mapping_open(path, error);
    json_error_t problem;
    json_t *metadata = file ? parse_json(file->bytes, &problem) : NULL;
    if (file && !metadata)
        error_set(error, "line %d: %s", problem.line, problem.text);
    g_prefix_error(error, "--metadata %s: ", path);
    return metadata;
}

bool load_metadata(Load *load, const char *path, GError **error)
{
    json_t *metadata = path ? read_file(path, error) : parse_json(load->container.metadata, NULL);
    if (path && !metadata)
        return false;
    /* A dump's own metadata gives way only to one that is far better: dead objects break rules under any. */
    if (!path)
        metadata = guess(load, metadata, count_violations(load, metadata) / 4);
    bool described = types_from_metadata(&load->types, metadata, load->builder, error);
    json_decref(metadata);
    if (!described)
        return false;
    if (load->raw.dialect.version == 2 && !walk_tokens(load, load->raw.count) && !load->container.cut_short)
        return failure(error, "is corrupt: its references do not add up to its objects' sizes");
    return true;
}
