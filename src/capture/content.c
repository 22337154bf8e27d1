#include "capture/content.h"

#include "base/mapping.h"

enum {
    LONGEST_RAWHEAP_HEADER = 4096,
    HPROF_DUMP_END = 0x2c,
    HPROF_RECORD_HEADER = 9,
    TRACE_PACKET_TAG = 0x0a
};

/* The trailer gives the sizes of the dump, modulo 4 GiB, and of the metadata after it. */
static bool rawheap_finished(Bytes file)
{
    uint64_t metadata = bytes_le32(file, file.size - 4), body = file.size - 8 - metadata;
    return metadata + 8 < file.size && bytes_le32(file, file.size - 8) == (uint32_t)body &&
           bytes_u8(file, body) == '{';
}

/* The index is a table of 4-byte values that starts with the offset of the roots, and ends with their count
 * and width. */
static bool ends_in_index(Bytes file)
{
    uint64_t values = bytes_le32(file, file.size - 8), length = values * 4 + 8;
    if (bytes_le32(file, file.size - 4) != 4 || values < 6 || values % 2 || length > file.size)
        return false;
    uint32_t roots = bytes_le32(file, file.size - length);
    return roots >= 8 && roots <= LONGEST_RAWHEAP_HEADER;
}

static bool hprof_finished(Bytes file)
{
    return bytes_u8(file, file.size - HPROF_RECORD_HEADER) == HPROF_DUMP_END &&
           bytes_be32(file, file.size - 4) == 0;
}

/* Whether the bracket that opens the file is closed. */
static bool json_finished(Bytes file)
{
    size_t depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < file.size; at++) {
        uint8_t byte = file.data[at];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted)
            at += byte == '\\';
        else if (byte == '{' || byte == '[')
            depth++;
        else if ((byte == '}' || byte == ']') && --depth == 0)
            return true;
    }
    return false;
}

/* A snapshot's strings may hold bare quotes, which upset a count of brackets. They come last, in an array. */
static bool snapshot_finished(Bytes file)
{
    size_t end = file.size;
    for (const char *closing = "}]"; *closing; closing++) {
        while (g_ascii_isspace(bytes_u8(file, end - 1)))
            end--;
        if (bytes_u8(file, --end) != (uint8_t)*closing)
            return json_finished(file);
    }
    return true;
}

static Content content_of(Bytes file)
{
    /* A rawheap starts with a version such as 1.0.0, or with zeros in its place. */
    if (bytes_match(file, 1, ".0.0") || (file.size >= 8 && bytes_le64(file, 0) == 0))
        return (Content){".rawheap", rawheap_finished(file), ends_in_index(file)};
    if (bytes_match(file, 0, "JAVA PROFILE"))
        return (Content){".hprof", hprof_finished(file)};
    if (bytes_u8(file, 0) == '{' && memmem(file.data, MIN(file.size, 32), "\"snapshot\"", 10))
        return (Content){".heapsnapshot", snapshot_finished(file)};
    /* A trace has no closing mark, but is only pulled after its recorder has ended. */
    if (bytes_u8(file, 0) == TRACE_PACKET_TAG)
        return (Content){".pftrace", true};
    return (Content){NULL, json_finished(file)};
}

bool content_inspect(const char *path, Content *content, GError **error)
{
    g_autoptr(Mapping) mapping = mapping_open(path, error);
    if (mapping)
        *content = content_of(mapping->bytes);
    return mapping != NULL;
}
