#include "support/static_writer.h"

enum { FULL_RECORD = 65536, RECORD_HEADER = 17 };

static const Tag order[] = {TAG_TEXT,       TAG_ROOT,  TAG_INSTANCE,        TAG_STRING, TAG_ARRAY,
                            TAG_CLASS_NAME, TAG_CLASS, TAG_CROSS_REFERENCE, TAG_SUMMARY};

/* The records of one tag. */
typedef struct {
    GByteArray *bytes;
    size_t open; /* where the last one starts */
} Stream;

struct StaticWriter {
    Stream streams[256];
    uint32_t last_id, texts;
};

static void put(GByteArray *out, uint64_t number, unsigned width)
{
    number = GUINT64_TO_LE(number);
    g_byte_array_append(out, (const uint8_t *)&number, width);
}

static void put_words(GByteArray *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(out, words[i], 4);
}

#define PUT_WORDS(out, ...)                         \
    put_words(out, (const uint32_t[]){__VA_ARGS__}, \
              sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static void add_to_word(uint8_t *word, size_t amount)
{
    uint32_t sum = GUINT32_TO_LE(bytes_le32((Bytes){word, 4}, 0) + (uint32_t)amount);
    memcpy(word, &sum, sizeof sum);
}

/* Takes over the item. */
static void add_item(StaticWriter *writer, Tag tag, GByteArray *item)
{
    Stream *stream = &writer->streams[tag];
    if (stream->bytes->len == 0 || stream->bytes->len - stream->open >= RECORD_HEADER + FULL_RECORD) {
        stream->open = stream->bytes->len;
        g_byte_array_append(stream->bytes, (const uint8_t[RECORD_HEADER]){tag}, RECORD_HEADER);
    }
    add_to_word(stream->bytes->data + stream->open + 9, item->len);
    add_to_word(stream->bytes->data + stream->open + 13, 1);
    g_byte_array_append(stream->bytes, item->data, item->len);
    g_byte_array_unref(item);
}

static uint32_t add_text(StaticWriter *writer, const char *text)
{
    GByteArray *item = g_byte_array_new();
    PUT_WORDS(item, writer->texts, strlen(text));
    add_item(writer, TAG_TEXT, g_byte_array_append(item, (const uint8_t *)text, strlen(text)));
    return writer->texts++;
}

static void put_values(GByteArray *out, Type type, const Cell *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (type == TYPE_TAGGED)
            put(out, values[i].type, 1);
        put(out, values[i].bits, type_width(type == TYPE_TAGGED ? values[i].type : type));
    }
}

uint32_t static_add_instance(StaticWriter *writer, uint32_t class, const Cell *values, size_t count)
{
    GByteArray *item = g_byte_array_new();
    PUT_WORDS(item, writer->last_id += 2, class, 0, 8 + 8 * count);
    put(item, count, 2);
    put_values(item, TYPE_TAGGED, values, count);
    add_item(writer, TAG_INSTANCE, item);
    return writer->last_id;
}

uint32_t static_add_array(StaticWriter *writer, uint32_t class, Type type, const Cell *values, size_t count)
{
    GByteArray *item = g_byte_array_new();
    PUT_WORDS(item, writer->last_id += 2, class, 0, 16 + type_width(type) * count, count);
    put(item, type, 1);
    put_values(item, type, values, count);
    add_item(writer, TAG_ARRAY, item);
    return writer->last_id;
}

uint32_t static_add_string(StaticWriter *writer, const char *text)
{
    GByteArray *item = g_byte_array_new();
    PUT_WORDS(item, writer->last_id += 2, STATIC_STRING, 16 + strlen(text), strlen(text));
    add_item(writer, TAG_STRING, g_byte_array_append(item, (const uint8_t *)text, strlen(text)));
    return writer->last_id;
}

void static_add_root(StaticWriter *writer, uint32_t id)
{
    GByteArray *item = g_byte_array_new();
    put(item, (uint64_t)id << 8, 5);
    add_item(writer, TAG_ROOT, item);
}

void static_add_cross_reference(StaticWriter *writer, uint32_t dynamic, uint32_t id, unsigned direction)
{
    GByteArray *item = g_byte_array_new();
    PUT_WORDS(item, dynamic, id);
    put(item, direction, 1);
    add_item(writer, TAG_CROSS_REFERENCE, item);
}

static void put_fields(StaticWriter *writer, GByteArray *item, const char *fields)
{
    g_auto(GStrv) names = g_strsplit(fields ? fields : "", " ", 0);
    put(item, g_strv_length(names), 2);
    for (char **name = names; *name; name++) {
        PUT_WORDS(item, add_text(writer, *name));
        put(item, TYPE_TAGGED, 7); /* with an offset and flags of 0 */
    }
}

uint32_t static_add_class(StaticWriter *writer, StaticClass class)
{
    uint32_t id = class.unlisted ? writer->last_id += 2
                                 : static_add_instance(writer, STATIC_CLASS, CELLS(OBJECT_CELL(class.super)));
    GByteArray *name = g_byte_array_new(), *item = g_byte_array_new();
    PUT_WORDS(name, id / 2, id, 0, add_text(writer, class.name));
    put(name, 1, 1);
    PUT_WORDS(name, g_str_has_suffix(class.name, "[]"));
    add_item(writer, TAG_CLASS_NAME, name);

    PUT_WORDS(item, id, 0, class.super, 0, 16);
    put_fields(writer, item, class.statics);
    put_fields(writer, item, class.fields);
    put(item, class.value_count, 2);
    put_values(item, TYPE_TAGGED, class.values, class.value_count);
    put(item, 1, 2);
    PUT_WORDS(item, 0); /* a method */
    add_item(writer, TAG_CLASS, item);
    static_add_root(writer, id);
    return id;
}

StaticWriter *static_writer_new(void)
{
    StaticWriter *writer = g_new0(StaticWriter, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        writer->streams[order[i]].bytes = g_byte_array_new();
    static_add_class(writer, (StaticClass){"std.core.Object"});
    static_add_class(writer, (StaticClass){"std.core.Class", STATIC_OBJECT, "superClass"});
    static_add_class(writer, (StaticClass){"std.core.String", STATIC_OBJECT});
    static_add_class(writer, (StaticClass){"any[]", STATIC_OBJECT});
    static_add_class(writer, (StaticClass){"i32[]", STATIC_OBJECT});
    return writer;
}

void static_writer_free(StaticWriter *writer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        g_byte_array_unref(writer->streams[order[i]].bytes);
    g_free(writer);
}

GByteArray *static_writer_finish(StaticWriter *writer)
{
    add_item(writer, TAG_SUMMARY, g_byte_array_append(g_byte_array_new(), (const uint8_t[56]){0}, 56));
    GByteArray *out = g_byte_array_append(g_byte_array_new(), (const uint8_t[8]){"3.0.0"}, 8);
    put(out, 4, 4);
    put(out, UINT64_C(1767225600000), 8);
    put(out, 1, 1);
    PUT_WORDS(out, 33, writer->last_id / 2, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        g_byte_array_append(out, writer->streams[order[i]].bytes->data, writer->streams[order[i]].bytes->len);
    return out;
}

static uint32_t add_plain_class(StaticWriter *writer, const char *name, const char *fields)
{
    return static_add_class(writer, (StaticClass){name, STATIC_OBJECT, fields});
}

#define MAP_FIELDS "data buckets numEntries sizeVal"

/* Two entries, with a deleted one between them. */
static uint32_t add_map(StaticWriter *writer, uint32_t class, const uint32_t keys[2],
                        const uint32_t values[2])
{
    uint32_t buckets = static_add_array(
        writer, STATIC_INT_ARRAY, TYPE_INT,
        CELLS(INT_CELL(2), INT_CELL(-1), INT_CELL(6), INT_CELL(-2), INT_CELL(0), INT_CELL(-1), INT_CELL(0)));
    uint32_t data = static_add_array(writer, STATIC_ANY_ARRAY, TYPE_OBJECT,
                                     CELLS(OBJECT_CELL(keys[0]), OBJECT_CELL(values[0]), OBJECT_CELL(0),
                                           OBJECT_CELL(0), OBJECT_CELL(keys[1]), OBJECT_CELL(values[1]),
                                           OBJECT_CELL(buckets), OBJECT_CELL(0)));
    return static_add_instance(writer, class,
                               CELLS(OBJECT_CELL(data), OBJECT_CELL(buckets), INT_CELL(3), INT_CELL(2)));
}

static uint32_t add_values(StaticWriter *writer)
{
    uint32_t class =
        add_plain_class(writer, "app.Values", "z c f d b s i l nothing undefined weak text boxed");
    uint32_t gone = static_add_instance(writer, STATIC_OBJECT, NULL, 0);
    uint32_t text = static_add_string(writer, "详情 😀");
    uint32_t box =
        static_add_instance(writer, add_plain_class(writer, "std.core.Int", "value"), CELLS(INT_CELL(42)));
    return static_add_instance(writer, class,
                               CELLS({TYPE_BOOLEAN, 1}, {TYPE_CHAR, 0xffe5}, {TYPE_FLOAT, 0x3fc00000},
                                     {TYPE_DOUBLE, UINT64_C(0xc002000000000000)}, {TYPE_BYTE, 0xf9},
                                     {TYPE_SHORT, 0xfed4}, INT_CELL(-123456), {TYPE_LONG, UINT64_MAX << 40},
                                     {TYPE_TAGGED, 2}, {TYPE_TAGGED, 10}, {TYPE_WEAK, gone},
                                     OBJECT_CELL(text), OBJECT_CELL(box)));
}

void static_write_app(StaticWriter *writer)
{
    uint32_t base = add_plain_class(writer, "app.Base", "isDeleting_"), pages[4], names[2];
    uint32_t page = static_add_class(writer, (StaticClass){"app.Page", base, "id isDeleting_"});
    for (uint32_t i = 0; i < 4; i++)
        pages[i] = static_add_instance(writer, page, CELLS(INT_CELL(i), {TYPE_BOOLEAN, i < 2}));
    uint32_t buffer = static_add_array(
        writer, STATIC_ANY_ARRAY, TYPE_OBJECT,
        CELLS(OBJECT_CELL(pages[0]), OBJECT_CELL(pages[1]), OBJECT_CELL(pages[2]), OBJECT_CELL(0)));
    uint32_t array =
        static_add_instance(writer, add_plain_class(writer, "std.core.Array", "buffer actualLength"),
                            CELLS(OBJECT_CELL(buffer), INT_CELL(3)));
    names[0] = static_add_string(writer, "home");
    names[1] = static_add_string(writer, "cart");
    uint32_t map_class = add_plain_class(writer, "std.core.Map", MAP_FIELDS);
    uint32_t map = add_map(writer, map_class, names, pages);
    uint32_t inner = static_add_class(writer, (StaticClass){"std.core.FinalMap", map_class, MAP_FIELDS});
    inner = add_map(writer, inner, pages + 1, pages + 1);
    uint32_t set = static_add_instance(writer, add_plain_class(writer, "std.core.Set", "elements"),
                                       CELLS(OBJECT_CELL(inner)));
    uint32_t values = add_values(writer);
    uint32_t callback =
        static_add_instance(writer, add_plain_class(writer, "app.%%lambda-lambda_invoke-0", "$this"),
                            CELLS(OBJECT_CELL(pages[2])));
    uint32_t node = add_plain_class(writer, "arkui.FrameNode.FrameNode", "_isDisposed");
    node = static_add_class(writer, (StaticClass){"app.BannerNode", node, "_isDisposed"});
    node = static_add_instance(writer, node, CELLS({TYPE_BOOLEAN, 1}));
    static_add_class(
        writer, (StaticClass){"app.ETSGLOBAL", STATIC_OBJECT, NULL, "pages byName open values callback node",
                              CELLS(OBJECT_CELL(array), OBJECT_CELL(map), OBJECT_CELL(set),
                                    OBJECT_CELL(values), OBJECT_CELL(callback), OBJECT_CELL(node))});
    static_add_cross_reference(writer, 7847, pages[3], 0);
    static_add_cross_reference(writer, 9817, pages[0], 1);
}
