/* Bounds-checked reading of untrusted bytes. A read outside the range yields zero and never faults. */
#ifndef HEAPTUI_BASE_BYTES_H
#define HEAPTUI_BASE_BYTES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

static inline bool bytes_has(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* As much of the range as exists. */
static inline Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size)
        return (Bytes){bytes.data, 0};
    return (Bytes){bytes.data + offset, MIN(size, bytes.size - offset)};
}

static inline bool bytes_match(Bytes bytes, uint64_t offset, const char *text)
{
    return bytes_has(bytes, offset, strlen(text)) && memcmp(bytes.data + offset, text, strlen(text)) == 0;
}

static inline bool bytes_are(Bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && bytes_match(bytes, 0, text);
}

#define BYTES_DEFINE_READ(name, type, convert)             \
    static inline type name(Bytes bytes, uint64_t at)      \
    {                                                      \
        type value = 0;                                    \
        if (bytes_has(bytes, at, sizeof value))            \
            memcpy(&value, bytes.data + at, sizeof value); \
        return convert(value);                             \
    }

BYTES_DEFINE_READ(bytes_u8, uint8_t, (uint8_t))
BYTES_DEFINE_READ(bytes_le16, uint16_t, GUINT16_FROM_LE)
BYTES_DEFINE_READ(bytes_le32, uint32_t, GUINT32_FROM_LE)
BYTES_DEFINE_READ(bytes_le64, uint64_t, GUINT64_FROM_LE)
BYTES_DEFINE_READ(bytes_be16, uint16_t, GUINT16_FROM_BE)
BYTES_DEFINE_READ(bytes_be32, uint32_t, GUINT32_FROM_BE)
BYTES_DEFINE_READ(bytes_be64, uint64_t, GUINT64_FROM_BE)

/* Reads front to back. Reading past the end sets `overrun` for good, so a record needs one test, at its end.
 */
typedef struct {
    Bytes bytes;
    size_t at;
    bool overrun;
} Cursor;

static inline size_t cursor_left(const Cursor *cursor)
{
    return cursor->at < cursor->bytes.size ? cursor->bytes.size - cursor->at : 0;
}

static inline Bytes cursor_take(Cursor *cursor, uint64_t size)
{
    if (G_UNLIKELY(!bytes_has(cursor->bytes, cursor->at, size))) {
        cursor->overrun = true;
        cursor->at = cursor->bytes.size;
        return (Bytes){cursor->bytes.data, 0};
    }
    cursor->at += size;
    /* No bytes may be at NULL, to which C forbids adding even zero. */
    return size || cursor->at ? (Bytes){cursor->bytes.data + cursor->at - size, size}
                              : (Bytes){cursor->bytes.data, 0};
}

#define cursor_u8(cursor) bytes_u8(cursor_take(cursor, 1), 0)
#define cursor_le16(cursor) bytes_le16(cursor_take(cursor, 2), 0)
#define cursor_le32(cursor) bytes_le32(cursor_take(cursor, 4), 0)
#define cursor_le64(cursor) bytes_le64(cursor_take(cursor, 8), 0)
#define cursor_be16(cursor) bytes_be16(cursor_take(cursor, 2), 0)
#define cursor_be32(cursor) bytes_be32(cursor_take(cursor, 4), 0)
#define cursor_be64(cursor) bytes_be64(cursor_take(cursor, 8), 0)

/* Unsigned LEB128, which is also a protobuf varint. More than ten bytes is an overrun. */
static inline uint64_t cursor_varint(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 70 && cursor->at < cursor->bytes.size; shift += 7) {
        uint8_t byte = cursor->bytes.data[cursor->at++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    cursor->at = cursor->bytes.size;
    return 0;
}

static inline double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
