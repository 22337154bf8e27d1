#include "formats/snapshot/document.h"

#include "base/json_text.h"
#include "base/pages.h"

enum { HEADER_ROOM = 1 << 16 };

static const char *const array_keys[ARRAY_COUNT] = {
    "nodes",         "edges",         "locations",     "trace_function_infos", "heaptui_classes",
    "heaptui_roots", "heaptui_nodes", "heaptui_links", "heaptui_labels"};

static bool take_opening(Cursor *cursor)
{
    cursor->at = bytes_match(cursor->bytes, 0, "\xef\xbb\xbf") ? 3 : 0;
    return json_text_take(cursor, '{');
}

static bool take_key(Cursor *cursor, Bytes *key)
{
    if (!json_text_take(cursor, '"'))
        return false;
    *key = cursor_take(cursor, json_text_string_end(cursor->bytes, cursor->at) - cursor->at);
    return json_text_take(cursor, '"') && json_text_take(cursor, ':');
}

/* Any value, up to the comma or brace that follows it. */
static Bytes take_value(Cursor *cursor)
{
    Bytes text = cursor->bytes;
    size_t depth = 0, at = cursor->at;
    for (; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '"')
            at = json_text_string_end(text, at + 1);
        else if (byte == '[' || byte == '{')
            depth++;
        else if (depth == 0 && (byte == ',' || byte == ']' || byte == '}'))
            break;
        else if (byte == ']' || byte == '}')
            depth--;
    }
    return cursor_take(cursor, MIN(at, text.size) - cursor->at);
}

static const uint8_t *find_text(Bytes bytes, const char *text)
{
    return bytes.size ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
}

/* A tool that sorts keys puts the edges first, and nothing but arrays of numbers before the header. */
static bool starts_with_edges(Bytes start)
{
    Cursor cursor = {start};
    Bytes key;
    return take_opening(&cursor) && take_key(&cursor, &key) && bytes_are(key, "edges") &&
           json_text_take(&cursor, '[') && !json_text_take(&cursor, '[') && !json_text_take(&cursor, '"');
}

/* The text of the header, or no bytes. */
static Bytes find_header(Bytes start)
{
    Cursor cursor = {start};
    Bytes key;
    const uint8_t *late = starts_with_edges(start) ? find_text(start, "\"snapshot\"") : NULL;
    if (late)
        cursor.at = (size_t)(late - start.data);
    if ((!late && !take_opening(&cursor)) || !take_key(&cursor, &key) || !bytes_are(key, "snapshot"))
        return (Bytes){0};
    return take_value(&(Cursor){bytes_slice(start, cursor.at, HEADER_ROOM)});
}

Dialect document_dialect(Bytes start)
{
    Bytes header = find_header(start);
    /* Where the header lies further on, any dialect will do until the whole file is there. */
    if (!find_text(header, "\"meta\""))
        return starts_with_edges(start) && !find_text(start, "}") ? DIALECT_V8 : NO_DIALECT;
    if (find_text(header, "\"heaptui\""))
        return DIALECT_EXPORTED;
    return find_text(header, "\"native_size\"") ? DIALECT_ARK : DIALECT_V8;
}

static uint64_t stated_count(Bytes header, const char *name)
{
    json_auto_t *count = json_text_parse(json_text_member(header, name), NULL);
    return (uint64_t)MAX(json_integer_value(count), 0);
}

Claims document_claims(Bytes start)
{
    Bytes header = find_header(start);
    return (Claims){stated_count(header, "node_count"), stated_count(header, "edge_count"), strlen("0,0,0,")};
}

static bool scan_member(Document *document, Cursor *cursor, Bytes key, Task *task)
{
    for (ArrayName array = 0; array < ARRAY_COUNT; array++) {
        if (!bytes_are(key, array_keys[array]))
            continue;
        if (document->arrays[array].before || !json_text_take(cursor, '['))
            return false;
        document->arrays[array] = numbers_measure(bytes_slice(cursor->bytes, cursor->at, SIZE_MAX), task);
        cursor->at += document->arrays[array].text.size;
        return json_text_take(cursor, ']');
    }
    if (bytes_are(key, "strings")) {
        if (document->string_starts || !json_text_take(cursor, '['))
            return false;
        document->strings.starts = document->string_starts =
            strings_find(cursor, &document->strings.count, task);
        return json_text_take(cursor, ']');
    }
    Bytes value = take_value(cursor);
    if (bytes_are(key, "trace_tree"))
        document->trace_tree = value;
    if (bytes_are(key, "snapshot") && !document->header)
        return (document->header = json_loadb((const char *)value.data, value.size, 0, NULL)) != NULL;
    return true;
}

bool document_scan(Document *document, Bytes file, Task *task, GError **error)
{
    *document = (Document){.strings.file = file};
    task_begin(task, "Scanning", 0);
    Cursor cursor = {file};
    Bytes key;
    bool sound = take_opening(&cursor);
    do
        sound = sound && take_key(&cursor, &key) && scan_member(document, &cursor, key, task);
    while (sound && json_text_take(&cursor, ','));
    document->cut_short = !sound || !json_text_take(&cursor, '}');
    if (!task_check(task, error))
        return false;
    if (!document->header)
        return failure(error, cursor_left(&cursor) ? "is corrupt: its header is not JSON"
                                                   : "is cut short in its header");
    /* A file whose writer died may be filled up with zeros. */
    if (document->cut_short && json_text_peek(&cursor))
        return failure(error, "is corrupt: its JSON breaks off at byte %zu", cursor.at);
    json_int_t nodes = json_integer_value(json_object_get(document->header, "node_count")),
               edges = json_integer_value(json_object_get(document->header, "edge_count"));
    if (!document->cut_short && MAX(nodes, edges) > (json_int_t)file.size)
        return failure(error, "is corrupt: its header claims more nodes or edges than it has bytes");
    return true;
}

void document_clear(Document *document)
{
    json_decref(document->header);
    for (ArrayName array = 0; array < ARRAY_COUNT; array++)
        numbers_clear(&document->arrays[array]);
    pages_free(document->string_starts);
}

const json_t *document_list(const Document *document, const char *key)
{
    const json_t *list = json_object_get(json_object_get(document->header, "meta"), key);
    return json_is_array(json_array_get(list, 0)) ? json_array_get(list, 0) : list;
}

int document_position(const Document *document, const char *key, const char *name)
{
    const json_t *list = document_list(document, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_strcmp0(json_string_value(json_array_get(list, i)), name) == 0)
            return (int)i;
    return -1;
}

uint64_t document_count(const Document *document, ArrayName array, const char *key)
{
    size_t fields = json_array_size(document_list(document, key));
    return fields ? document->arrays[array].count / fields : 0;
}

bool document_parse(const Document *document, ArrayName array, const char *key, const WantedField *wanted,
                    uint64_t *count, Task *task, GError **error)
{
    size_t fields = json_array_size(document_list(document, key));
    if (fields == 0 || fields > MOST_FIELDS)
        return failure(error, "is corrupt: its header lists %zu %s", fields, key);
    *count = document_count(document, array, key);
    Column columns[MOST_FIELDS] = {0};
    for (; wanted->name; wanted++) {
        int field = document_position(document, key, wanted->name);
        if (field < 0 && !wanted->optional)
            return failure(error, "is corrupt: its header has no \"%s\" among its %s", wanted->name, key);
        if (field >= 0) {
            columns[field] = (Column){pages_alloc(*count + 2, wanted->size), wanted->size, wanted->divisor};
            memcpy(wanted->column, &columns[field].items, sizeof(void *));
        }
    }
    numbers_parse(&document->arrays[array], columns, fields, task);
    return task_check(task, error);
}

uint32_t *document_flat(const Document *document, ArrayName array, Task *task)
{
    Column column = {pages_new(uint32_t, document->arrays[array].count), sizeof(uint32_t)};
    numbers_parse(&document->arrays[array], &column, 1, task);
    return column.items;
}
