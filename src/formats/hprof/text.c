/* Java's text as UTF-8. A surrogate without its partner becomes U+FFFD. */
#include "formats/hprof/java.h"

#include "formats/utf16.h"

typedef enum { LATIN_1, UTF_16_BIG, UTF_16_LITTLE } Encoding;

typedef struct {
    Bytes bytes;
    Encoding encoding;
} Characters;

/* The surrogate that three bytes spell, or 0. */
static gunichar surrogate_at(Bytes text, size_t at)
{
    if (bytes_u8(text, at) != 0xed || (bytes_be16(text, at + 1) & 0xe0c0) != 0xa080)
        return 0;
    return 0xd000 | (bytes_u8(text, at + 1) & 0x3fU) << 6 | (bytes_u8(text, at + 2) & 0x3fU);
}

void append_modified_utf8(GString *out, Bytes text)
{
    for (size_t at = 0; at < text.size;) {
        gunichar surrogate = surrogate_at(text, at);
        if (surrogate)
            at += 3 * utf16_append(out, surrogate, surrogate_at(text, at + 3));
        else
            g_string_append_c(out, (char)text.data[at++]);
    }
}

static size_t unit_count(Characters characters)
{
    return characters.encoding == LATIN_1 ? characters.bytes.size : characters.bytes.size / 2;
}

static gunichar unit_at(Characters characters, size_t index)
{
    if (characters.encoding == LATIN_1)
        return bytes_u8(characters.bytes, index);
    return characters.encoding == UTF_16_BIG ? bytes_be16(characters.bytes, 2 * index)
                                             : bytes_le16(characters.bytes, 2 * index);
}

static bool find_characters(const Java *java, Object object, Characters *characters)
{
    Body string = java_body(java, object);
    Body array = string.type ? string : java_body(java, as_object(java_part(java, &string, PART_VALUE)));
    if (array.tag != TAG_PRIMITIVE_ARRAY || (array.type != TYPE_CHAR && array.type != TYPE_BYTE))
        return false;
    *characters = (Characters){array.values, array.type == TYPE_CHAR ? UTF_16_BIG : LATIN_1};
    if (array.type == TYPE_BYTE && as_integer(java_part(java, &string, PART_FLAG), 0) == 1)
        characters->encoding = java->dialect.big_endian ? UTF_16_BIG : UTF_16_LITTLE;

    /* Only a string with an offset shares its array. Without one, Android's count holds a flag as well. */
    int64_t start = as_integer(java_part(java, &string, PART_START), -1);
    int64_t count = as_integer(java_part(java, &string, PART_END), -1);
    if (start >= 0 && count >= 0) {
        unsigned size = type_size(array.type, 0);
        characters->bytes = bytes_slice(array.values, (uint64_t)start * size, (uint64_t)count * size);
    }
    return true;
}

int64_t java_text_length(const Java *java, Object object)
{
    Characters characters;
    return find_characters(java, object, &characters) ? (int64_t)unit_count(characters) : NO_INDEX;
}

bool java_text(const Java *java, Object object, size_t limit, GString *out)
{
    Characters characters;
    if (!find_characters(java, object, &characters))
        return false;
    size_t start = out->len, count = unit_count(characters);
    for (size_t i = 0; i < count && out->len - start <= limit;) {
        gunichar unit = unit_at(characters, i);
        if (unit < 0x80) {
            g_string_append_c(out, (char)unit);
            i++;
        } else {
            i += utf16_append(out, unit, unit_at(characters, i + 1));
        }
    }
    return true;
}
