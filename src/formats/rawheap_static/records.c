#include "formats/rawheap_static/records.h"

enum { HEADER_BYTES = 33, RECORD_HEADER_BYTES = 17, HYBRID = 2 };
enum { ROOT_BYTES = 5, CROSS_REFERENCE_BYTES = 9, LEAST_OBJECT_BYTES = 16 };

bool records_recognise(Bytes start)
{
    char version[9] = "";
    if (!bytes_match(start, 0, "3.") || start.size < 8)
        return false;
    memcpy(version, start.data, 8);
    return g_regex_match_simple("^3\\.[0-9]+\\.[0-9]+$", version, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool holds_objects(Tag tag)
{
    return tag == TAG_INSTANCE || tag == TAG_ARRAY || tag == TAG_STRING;
}

/* After the head come static fields, instance fields, static values and methods. */
static void skip_class(Cursor *cursor)
{
    cursor_take(cursor, CLASS_HEAD_BYTES);
    cursor_take(cursor, (uint64_t)cursor_le16(cursor) * FIELD_BYTES);
    cursor_take(cursor, (uint64_t)cursor_le16(cursor) * FIELD_BYTES);
    static_skip_values(cursor, TYPE_TAGGED, cursor_le16(cursor));
    cursor_take(cursor, (uint64_t)cursor_le16(cursor) * 4);
}

/* False for a tag that is not known. */
static bool skip_item(Cursor *cursor, Tag tag)
{
    if (holds_objects(tag)) {
        Values values = static_read_item(cursor, tag, NO_OBJECT).values;
        static_skip_values(cursor, values.type, values.count);
    } else if (tag == TAG_CLASS) {
        skip_class(cursor);
    } else if (tag == TAG_TEXT) {
        cursor_take(cursor, bytes_le32(cursor_take(cursor, 8), 4));
    } else if (tag == TAG_CLASS_NAME) {
        cursor_take(cursor, CLASS_NAME_BYTES);
    } else if (tag == TAG_ROOT) {
        cursor_take(cursor, ROOT_BYTES);
    } else if (tag == TAG_CROSS_REFERENCE) {
        cursor_take(cursor, CROSS_REFERENCE_BYTES);
    } else {
        return false;
    }
    return true;
}

static bool is_known(Tag tag)
{
    return skip_item(&(Cursor){0}, tag);
}

static Cursor first_item(Bytes file, const Record *record)
{
    return (Cursor){.bytes = bytes_slice(file, 0, record->end), .at = record->begin};
}

/* Shortens a record to the items that are whole. */
static void keep_whole_items(Bytes file, Record *record)
{
    Cursor cursor = first_item(file, record);
    uint32_t claimed = record->count;
    record->end = record->begin;
    for (record->count = 0; record->count < claimed; record->count++) {
        if (!skip_item(&cursor, record->tag) || cursor.overrun)
            break;
        record->end = cursor.at;
    }
}

static bool misfit(size_t begin, GError **error)
{
    return failure(error, "is corrupt: the items of the record at byte %zu do not fill it",
                   begin - RECORD_HEADER_BYTES);
}

static bool add_record(Records *records, Record record, GError **error)
{
    if (!is_known(record.tag))
        return true;
    Record whole = record;
    bool cut = record.end > records->file.size;
    if (cut || !holds_objects(record.tag))
        keep_whole_items(records->file, &whole);
    bool shortened = whole.count != record.count || whole.end != record.end;
    bool crowded = holds_objects(whole.tag) && whole.count > (whole.end - whole.begin) / LEAST_OBJECT_BYTES;
    if ((shortened && !cut) || crowded)
        return misfit(record.begin, error);
    whole.first = (Object)records->objects;
    records->objects += holds_objects(whole.tag) ? whole.count : 0;
    g_array_append_val(records->records, whole);
    return true;
}

static bool parse_header(Records *records, Cursor *cursor, GError **error)
{
    Bytes header = cursor_take(cursor, HEADER_BYTES);
    if (cursor->overrun)
        return failure(error, "is cut short in its header");
    if (bytes_le32(header, 8) != 4)
        return failure(error, "has ids of %u bytes, where only 4 are known", bytes_le32(header, 8));
    if (bytes_le32(header, 29))
        return failure(error, "is a rawheap with unknown features 0x%x", bytes_le32(header, 29));
    if (bytes_le32(header, 21) < HEADER_BYTES)
        return failure(error, "is corrupt: its header claims to be %u bytes long", bytes_le32(header, 21));
    cursor_take(cursor, bytes_le32(header, 21) - HEADER_BYTES);
    records->milliseconds = bytes_le64(header, 12);
    records->hybrid = bytes_u8(header, 20) == HYBRID;
    return true;
}

bool records_parse(Records *records, Bytes file, GError **error)
{
    *records = (Records){.file = file, .records = g_array_new(false, false, sizeof(Record))};
    Cursor cursor = {.bytes = file};
    if (!parse_header(records, &cursor, error))
        return false;
    bool summarised = false;
    while (cursor_left(&cursor)) {
        Bytes header = cursor_take(&cursor, RECORD_HEADER_BYTES);
        Record record = {.tag = bytes_u8(header, 0),
                         .count = bytes_le32(header, 13),
                         .begin = cursor.at,
                         .end = cursor.at + bytes_le32(header, 9)};
        cursor_take(&cursor, record.end - record.begin);
        summarised |= record.tag == TAG_SUMMARY;
        if (!add_record(records, record, error))
            return false;
    }
    records->cut_short = cursor.overrun || !summarised;
    return true;
}

void records_clear(Records *records)
{
    g_clear_pointer(&records->records, g_array_unref);
}

typedef struct {
    const Records *records;
    uint64_t *places;
    bool *misfits; /* by record */
} Search;

static void find_in_records(void *context, size_t begin, size_t end)
{
    const Search *search = context;
    for (size_t i = begin; i < end; i++) {
        const Record *record = &g_array_index(search->records->records, Record, i);
        if (!holds_objects(record->tag))
            continue;
        Cursor cursor = first_item(search->records->file, record);
        for (uint32_t item = 0; item < record->count; item++) {
            search->places[record->first + item] = static_place(record->tag, cursor.at);
            skip_item(&cursor, record->tag);
        }
        search->misfits[i] = cursor.overrun || cursor_left(&cursor);
    }
}

bool records_find_objects(const Records *records, uint64_t *places, Task *task, GError **error)
{
    enum { GRAIN = 8 };
    size_t count = records->records->len;
    g_autofree bool *misfits = g_new0(bool, count);
    task_begin(task, "Finding objects", count);
    task_for(task, count, GRAIN, find_in_records, &(Search){records, places, misfits});
    for (size_t i = 0; i < count; i++)
        if (misfits[i])
            return misfit(g_array_index(records->records, Record, i).begin, error);
    return task_check(task, error);
}

void records_each(const Records *records, Tag tag, ItemFunction *function, void *context)
{
    for (size_t i = 0; i < records->records->len; i++) {
        const Record *record = &g_array_index(records->records, Record, i);
        Cursor cursor = first_item(records->file, record);
        for (uint32_t item = 0; record->tag == tag && item < record->count; item++) {
            function(context, cursor);
            skip_item(&cursor, tag);
        }
    }
}
