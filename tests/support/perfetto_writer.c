#include "support/perfetto_writer.h"

#include <stdarg.h>
#include <zlib.h>
#include <zstd.h>

static Proto *append_varint(Proto *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    return g_string_append_c(out, (char)number);
}

Proto *pb_number(unsigned field, uint64_t number)
{
    return append_varint(append_varint(PB_NOTHING, (uint64_t)field << 3), number);
}

void pb_append(Proto *message, Proto *part)
{
    g_string_append_len(message, part->str, (gssize)part->len);
    g_string_free(part, true);
}

Proto *pb_nest(unsigned field, Proto *message)
{
    Proto *out = append_varint(append_varint(PB_NOTHING, (uint64_t)field << 3 | 2), message->len);
    pb_append(out, message);
    return out;
}

Proto *pb_text(unsigned field, const char *text)
{
    return pb_nest(field, g_string_new(text));
}

Proto *pb_packed(unsigned field, const uint64_t *numbers, size_t count)
{
    Proto *packed = PB_NOTHING;
    for (size_t i = 0; i < count; i++)
        append_varint(packed, numbers[i]);
    return pb_nest(field, packed);
}

Proto *pb_join(Proto *first, ...)
{
    va_list parts;
    va_start(parts, first);
    for (Proto *part; (part = va_arg(parts, Proto *));)
        pb_append(first, part);
    va_end(parts);
    return first;
}

Proto *pb_string(unsigned field, uint64_t id, const char *text)
{
    return PB_MESSAGE(field, pb_number(1, id), pb_text(2, text));
}

Proto *pb_process(uint32_t pid, const char *name, uint32_t uid)
{
    return PB_PACKET(1, 0,
                     PB_MESSAGE(2, PB_MESSAGE(1, pb_number(1, pid), pb_text(3, name), pb_number(5, uid))));
}

Proto *pb_compressed(Proto *packets, bool zstd)
{
    uLongf size = MAX(compressBound(packets->len), ZSTD_compressBound(packets->len));
    Proto *packed = g_string_set_size(PB_NOTHING, size);
    if (zstd)
        size = ZSTD_compress(packed->str, size, packets->str, packets->len, 3);
    else
        compress((Bytef *)packed->str, &size, (const Bytef *)packets->str, packets->len);
    g_string_free(packets, true);
    return PB_MESSAGE(1, pb_nest(zstd ? 133 : 50, g_string_truncate(packed, size)));
}
