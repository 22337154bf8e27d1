#include "formats/rawheap/container.h"

#define WRAP (UINT64_C(1) << 32)

static size_t header_length(Bytes file)
{
    return bytes_le64(file, 0) == 0 ? 8 : bytes_match(file, 64, "dynamic") ? LONG_HEADER : 16;
}

bool container_recognise(Bytes start)
{
    if (bytes_match(start, 0, "1.0.0") || bytes_match(start, 0, "2.0.0"))
        return start.size > 5 && start.data[5] == '\0';
    /* The oldest start with zeros, so the root section has to vouch for them. */
    uint32_t width = bytes_le32(start, 12);
    return bytes_le64(start, 0) == 0 && bytes_le32(start, 8) > 0 && (width == 8 || width == 4);
}

Cursor container_names(Bytes section, uint32_t *count)
{
    Cursor cursor = {.bytes = section};
    *count = cursor_le32(&cursor);
    cursor.overrun |= cursor_le32(&cursor) != 0;
    return cursor;
}

NameEntry container_next_name(Cursor *cursor, unsigned address_width)
{
    uint64_t length = cursor_le32(cursor), addresses = cursor_le32(cursor);
    NameEntry entry;
    entry.addresses = cursor_take(cursor, addresses * address_width);
    entry.text = cursor_take(cursor, length);
    cursor->overrun |= cursor_u8(cursor) != 0;
    return entry;
}

/* The length of the name section at the start of these bytes, without padding; 0 if it is none. */
static size_t measure_names(Bytes bytes, unsigned address_width)
{
    uint32_t count;
    Cursor cursor = container_names(bytes, &count);
    for (uint32_t i = 0; i < count && !cursor.overrun; i++)
        container_next_name(&cursor, address_width);
    return cursor.overrun ? 0 : cursor.at;
}

static bool read_roots(Container *container, Cursor *cursor, GError **error)
{
    uint64_t count = cursor_le32(cursor), width = cursor_le32(cursor);
    if (!cursor->overrun && width != container->address_width)
        return failure(error, width == 4 ? "comes from a 32-bit device, whose binary dumps are malformed"
                                         : "is corrupt: its root section has no valid address width");
    container->roots = cursor_take(cursor, count * width);
    if (cursor->overrun)
        return failure(error, container->cut_short
                                  ? "was cut short before its first object"
                                  : "is corrupt: its root count is larger than the root section");
    return true;
}

/* Reads the next of the four groups of roots, or after them the table of napi references. */
static void read_group(Container *container, Cursor *cursor)
{
    uint64_t count = cursor_le32(cursor);
    if (container->group_count < ROOT_GROUPS)
        container->groups[container->group_count] = cursor_take(cursor, count * container->address_width);
    else if (count != UINT32_MAX)
        container->references = cursor_take(cursor, count * (8 + container->address_width));
    container->group_count += !cursor->overrun;
}

static uint64_t entry_offset(Bytes file, const Segment *segment, uint64_t index)
{
    return bytes_le32(file, segment->table + index * segment->entry_size + V1_ENTRY_OFFSET);
}

/* Past 4 GiB offsets wrap around. They ascend, so each drop starts a segment with a higher base. A file that
 * was cut short may have been meant to grow that large. */
static void add_segments(Container *container, Bytes file, Segment segment)
{
    bool may_wrap = container->version == 1 && (container->cut_short || segment.end - segment.table > WRAP);
    for (uint64_t i = 1; may_wrap && i < segment.count; i++) {
        if (entry_offset(file, &segment, i) >= entry_offset(file, &segment, i - 1))
            continue;
        Segment head = segment;
        head.count = i;
        head.end = MIN(segment.end, segment.base + WRAP + entry_offset(file, &segment, i));
        g_array_append_val(container->segments, head);
        segment.first += i;
        segment.count -= i;
        segment.table += i * segment.entry_size;
        segment.base += WRAP;
        i = 0;
    }
    g_array_append_val(container->segments, segment);
}

static bool read_objects(Container *container, Bytes file, uint64_t start, uint64_t end, GError **error)
{
    uint64_t count = bytes_le32(file, start), entry_size = bytes_le32(file, start + 4);
    if (end < start + 8 || entry_size < TABLE_ENTRY_SIZE)
        return failure(error, "is corrupt: an object section has no valid table");
    uint64_t present = MIN(count, (end - start - 8) / entry_size);
    if (present < count && !container->cut_short)
        return failure(error, "is corrupt: its object count is larger than the object section");
    if (!limits_allow_counts(container->claimed_objects + count, 0, error))
        return false;
    uint64_t table = start + 8, table_size = count * entry_size;
    uint64_t base = table + (container->version == 1 ? table_size / WRAP * WRAP : table_size);
    if (present)
        add_segments(container, file,
                     (Segment){container->objects, present, table, entry_size, MIN(base, end), end});
    container->objects += present;
    container->claimed_objects += count;
    return true;
}

/* The index's pairs of offset and size, or no bytes if the body does not end in an index. */
static Bytes find_index(Bytes body)
{
    uint64_t values = bytes_le32(body, body.size - 8);
    if (bytes_le32(body, body.size - 4) != 4 || values < 6 || values % 2 || values * 4 + 8 > body.size)
        return (Bytes){0};
    return bytes_slice(body, body.size - 8 - values * 4, values * 4);
}

static bool read_indexed(Container *container, Bytes body, Bytes index, GError **error)
{
    uint64_t limit = (uint64_t)(index.data - body.data);
    uint64_t roots = bytes_le32(index, 0), names = bytes_le32(index, 8), start = bytes_le32(index, 16);
    if (roots < 8 || roots > names || names > start || start > limit)
        return failure(error, "is corrupt: its index points outside the file");
    container->header = bytes_slice(body, 0, roots);
    Cursor cursor = {.bytes = bytes_slice(body, roots, names - roots)};
    if (!read_roots(container, &cursor, error))
        return false;
    while (container->group_count <= ROOT_GROUPS && cursor_left(&cursor) >= 4)
        read_group(container, &cursor);
    if (cursor.overrun)
        return failure(error, "is corrupt: a group of roots is larger than its section");
    container->names = bytes_slice(body, names, start - names);
    if (!measure_names(container->names, container->address_width))
        return failure(error, "is corrupt: its name section does not parse");

    for (size_t at = 16; at < index.size; at += 8) {
        bool last = at + 8 == index.size;
        uint64_t size = bytes_le32(index, at + 4);
        if (size > limit - start)
            return failure(error, "is corrupt: an object section reaches past the end of the file");
        size += last ? (limit - start - size) / WRAP * WRAP : 0;
        if (!read_objects(container, body, start, start + size, error))
            return false;
        uint32_t step = (uint32_t)(bytes_le32(index, at + 8) - start);
        if (!last && step < size)
            return failure(error, "is corrupt: its object sections overlap");
        start += step;
        if (!last && start > limit)
            return failure(error, "is corrupt: its index points outside the file");
    }
    return true;
}

/* Where the object section starts if a name section stands at `at`; else 0. */
static size_t objects_after_names(const Container *container, Bytes file, size_t at)
{
    size_t length = measure_names(bytes_slice(file, at, file.size), container->address_width);
    for (size_t padding = 0; length && padding < 8; padding++)
        if (bytes_le32(file, at + length + padding + 4) == TABLE_ENTRY_SIZE)
            return at + length + padding;
    return 0;
}

/* Where a version 1 section ends, if another follows it; else the end of the file. */
static uint64_t section_end(const Container *container, Bytes file, uint64_t start)
{
    uint64_t last = start + 8 + (bytes_le32(file, start) - UINT64_C(1)) * TABLE_ENTRY_SIZE;
    uint64_t end =
        start + 8 + bytes_le32(file, last + V1_ENTRY_OFFSET) + bytes_le32(file, last + V1_ENTRY_SIZE);
    bool follows = container->header.size == 8 && end > last && bytes_le32(file, end + 4) == TABLE_ENTRY_SIZE;
    return follows ? end : file.size;
}

/* Reads all that comes before the first object section, and sets where that starts. */
static bool read_to_objects(Container *container, Bytes file, uint64_t *start, GError **error)
{
    container->cut_short = true;
    container->header = bytes_slice(file, 0, header_length(file));
    Cursor cursor = {.bytes = file, .at = container->header.size};
    if (!read_roots(container, &cursor, error))
        return false;
    /* Empty groups can look like a name section, but the long header came with all four groups. */
    size_t least_groups = container->header.size == LONG_HEADER ? ROOT_GROUPS : 0;
    while (container->group_count < least_groups ||
           !(*start = objects_after_names(container, file, cursor.at))) {
        if (cursor.overrun || container->group_count > ROOT_GROUPS)
            return failure(error, "was cut short before its first object");
        read_group(container, &cursor);
    }
    container->names = bytes_slice(file, cursor.at, *start - cursor.at);
    return true;
}

static bool read_forwards(Container *container, Bytes file, GError **error)
{
    uint64_t start;
    if (!read_to_objects(container, file, &start, error))
        return false;
    while (start < file.size) {
        uint64_t end = section_end(container, file, start);
        if (!read_objects(container, file, start, end, error))
            return false;
        start = end;
    }
    return container->objects > 0 || failure(error, "was cut short before its first object");
}

/* The metadata may follow the dump, and then the sizes of both. No bytes if it does not. */
static Bytes find_metadata(Bytes file)
{
    uint64_t json_size = bytes_le32(file, file.size - 4), body_size = file.size - 8 - json_size;
    bool found = json_size + 8 < file.size && bytes_le32(file, file.size - 8) == (uint32_t)body_size &&
                 bytes_u8(file, body_size) == '{';
    return found ? bytes_slice(file, body_size, json_size) : (Bytes){0};
}

static Container container_of(Bytes start)
{
    unsigned version = bytes_u8(start, 0) == '2' ? 2 : 1;
    return (Container){.version = version, .address_width = version == 1 ? 8 : 4};
}

Claims container_claims(Bytes start)
{
    Container container = container_of(start);
    uint64_t section;
    bool found = read_to_objects(&container, start, &section, NULL);
    return (Claims){.objects = found ? bytes_le32(start, section) : 0,
                    .reference_bytes = container.address_width};
}

bool container_parse(Container *container, Bytes file, GError **error)
{
    *container = container_of(file);
    container->segments = g_array_new(false, false, sizeof(Segment));
    container->metadata = find_metadata(file);
    Bytes body = file;
    if (container->metadata.size)
        body.size = (size_t)(container->metadata.data - file.data);
    Bytes index = find_index(body);
    if (index.size)
        return read_indexed(container, body, index, error);
    /* Whoever appends the trailer does so to a dump that was cut short too. */
    return read_forwards(container, body, error);
}

void container_clear(Container *container)
{
    g_clear_pointer(&container->segments, g_array_unref);
}
