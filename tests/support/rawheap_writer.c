#include "support/rawheap_writer.h"

#include "formats/rawheap/types.h"
#include "support/spool.h"

#include <stdio.h>

/* Objects lie side by side from here. Native texts lie below, in version 2's last region. */
#define HEAP_START UINT64_C(0x2a0000000000)

enum { RELEASE_7_0 = 5, REGION_WORDS = 1 << 15, HASH_WORD = 1, BINDING_SIZE_WORD = 4, ENTRY_SIZE = 24 };

typedef struct {
    const char *text;
    GArray *places; /* int32_t, counted in words from HEAP_START */
} Text;

struct RawheapWriter {
    json_t *metadata;
    GHashTable *type_numbers, *text_numbers;
    HiddenClass vm_classes[TYPE_COUNT];
    Spool words;
    Spool table; /* for each object its place, its type above that, and then a string's length */
    GArray *texts, *groups[IN_NO_GROUP + 1], *napi_refs;
    uint32_t native_texts;
};

typedef struct {
    uint64_t place, words;
    uint8_t type;
    uint32_t size;
} Entry;

static uint8_t type_number(const RawheapWriter *writer, const char *type)
{
    uint8_t number = (uint8_t)GPOINTER_TO_UINT(g_hash_table_lookup(writer->type_numbers, type));
    g_assert(number != 0);
    return number;
}

static int64_t place_of(Word address)
{
    return ((int64_t)address - (int64_t)HEAP_START) / 8;
}

static Word address_of(int64_t place)
{
    return HEAP_START + (Word)place * 8;
}

static void clear_text(void *text)
{
    g_array_unref(((Text *)text)->places);
}

RawheapWriter *rawheap_writer_new(void)
{
    RawheapWriter *writer = g_new(RawheapWriter, 1);
    *writer = (RawheapWriter){.metadata = release_metadata(RELEASE_7_0),
                              .type_numbers = g_hash_table_new(g_str_hash, g_str_equal),
                              .text_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .words = word_spool_new(),
                              .table = word_spool_new(),
                              .texts = g_array_new(false, false, sizeof(Text)),
                              .napi_refs = g_array_new(false, false, sizeof(Word))};
    g_array_set_clear_func(writer->texts, clear_text);
    for (size_t group = 0; group <= IN_NO_GROUP; group++)
        writer->groups[group] = g_array_new(false, false, sizeof(Word));
    const char *type;
    json_t *unused;
    json_object_foreach(json_object_get(writer->metadata, "type_enum"), type, unused)
        g_hash_table_insert(writer->type_numbers, (void *)type,
                            GUINT_TO_POINTER(g_hash_table_size(writer->type_numbers)));
    /* The first object is the hidden class of all hidden classes, itself included. */
    uint8_t number = type_number(writer, "HCLASS");
    writer->vm_classes[number] = (HiddenClass){HEAP_START, number};
    rawheap_hidden_class(writer, "HCLASS", 0, JS_NULL, JS_NULL);
    return writer;
}

void rawheap_writer_free(RawheapWriter *writer)
{
    json_decref(writer->metadata);
    g_hash_table_unref(writer->type_numbers);
    g_hash_table_unref(writer->text_numbers);
    word_spool_clear(&writer->words);
    word_spool_clear(&writer->table);
    g_array_unref(writer->texts);
    g_array_unref(writer->napi_refs);
    for (size_t group = 0; group <= IN_NO_GROUP; group++)
        g_array_unref(writer->groups[group]);
    g_free(writer);
}

HiddenClass rawheap_hidden_class(RawheapWriter *writer, const char *type, uint64_t bits, Word prototype,
                                 Word layout)
{
    uint8_t number = type_number(writer, type);
    Word address = rawheap_add(writer, rawheap_vm_class(writer, "HCLASS"),
                               WORDS(bits | number, prototype, layout, JS_UNDEFINED, JS_UNDEFINED, JS_NULL,
                                     JS_NULL, JS_NULL, JS_UNDEFINED, 0));
    return (HiddenClass){address, number};
}

HiddenClass rawheap_vm_class(RawheapWriter *writer, const char *type)
{
    uint8_t number = type_number(writer, type);
    HiddenClass *class = &writer->vm_classes[number];
    if (!class->address)
        *class = (HiddenClass){rawheap_add(writer, writer->vm_classes[type_number(writer, "HCLASS")],
                                           WORDS(number, JS_NULL, JS_NULL, 0, 0, 0, 0, 0, 0, 0)),
                               number};
    return *class;
}

static Word start_object(RawheapWriter *writer, HiddenClass class, uint32_t string_length)
{
    uint64_t place = writer->words.count;
    g_assert(place <= INT32_MAX && string_length < 1 << 24);
    word_spool_append(&writer->table,
                      WORDS(place | (uint64_t) class.type << 32 | (uint64_t)string_length << 40));
    word_spool_append(&writer->words, &class.address, 1);
    return address_of((int64_t)place);
}

void rawheap_extend(RawheapWriter *writer, const Word *words, size_t count)
{
    word_spool_append(&writer->words, words, count);
}

Word rawheap_add(RawheapWriter *writer, HiddenClass class, const Word *words, size_t count)
{
    Word object = start_object(writer, class, 0);
    rawheap_extend(writer, words, count);
    return object;
}

Word rawheap_add_string(RawheapWriter *writer, uint32_t length)
{
    return start_object(writer, rawheap_vm_class(writer, "LINE_STRING"), length);
}

Word rawheap_peek(RawheapWriter *writer, Word object, size_t word)
{
    return word_spool_get(&writer->words, (uint64_t)place_of(object) + word);
}

void rawheap_poke(RawheapWriter *writer, Word object, size_t word, Word value)
{
    word_spool_set(&writer->words, (uint64_t)place_of(object) + word, value);
}

uint64_t rawheap_count(const RawheapWriter *writer)
{
    return writer->table.count;
}

static uint32_t id_of(uint64_t index)
{
    return (uint32_t)(3 + 2 * index);
}

uint32_t rawheap_id(RawheapWriter *writer, Word object)
{
    uint64_t low = 0, high = writer->table.count;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if ((uint32_t)word_spool_get(&writer->table, middle) < place_of(object))
            low = middle + 1;
        else
            high = middle;
    }
    return id_of(low);
}

uint32_t rawheap_text(RawheapWriter *writer, const char *text)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->text_numbers, text));
    if (number)
        return number;
    Text entry = {g_strdup(text), g_array_new(false, false, sizeof(int32_t))};
    g_array_append_val(writer->texts, entry);
    g_hash_table_insert(writer->text_numbers, (void *)entry.text, GUINT_TO_POINTER(writer->texts->len));
    return writer->texts->len;
}

void rawheap_name(RawheapWriter *writer, Word address, uint32_t text)
{
    int32_t place = (int32_t)place_of(address);
    g_array_append_val(g_array_index(writer->texts, Text, text - 1).places, place);
}

Word rawheap_native_text(RawheapWriter *writer, const char *text)
{
    Word address = address_of(-(int64_t)++writer->native_texts);
    rawheap_name(writer, address, rawheap_text(writer, text));
    return address;
}

void rawheap_root(RawheapWriter *writer, Word object, RootGroup group)
{
    g_array_append_val(writer->groups[group], object);
}

void rawheap_napi_ref(RawheapWriter *writer, uint64_t reference, Word object)
{
    g_array_append_vals(writer->napi_refs, WORDS(reference, object));
}

typedef struct {
    const RawheapWriter *writer;
    RawheapStyle style;
    FILE *file;
    uint64_t size;
    SpoolReader table, words;
    uint8_t string_type, native_type, first_js_type, last_js_type;
} Output;

static void put_bytes(Output *out, const void *bytes, size_t size)
{
    out->size += fwrite_unlocked(bytes, 1, size, out->file);
}

static void put_number(Output *out, uint64_t number, size_t size)
{
    number = GUINT64_TO_LE(number);
    put_bytes(out, &number, size);
}

static void put_address(Output *out, Word address)
{
    uint64_t place = (uint64_t)place_of(address), region = place / REGION_WORDS * 8 & 0xffff;
    if (out->style.version_2)
        put_number(out, region | place % REGION_WORDS << 16, 4);
    else
        put_number(out, address, 8);
}

static void put_header(Output *out)
{
    char texts[56] = {0};
    if (out->style.out_of_memory) {
        memcpy(texts, "old space", sizeof "old space");
        memcpy(texts + 32, "local heap", sizeof "local heap");
    }
    memcpy(texts + 48, "dynamic", sizeof "dynamic");
    put_bytes(out, out->style.version_2 ? "2.0.0\0\0" : "1.0.0\0\0", 8);
    put_number(out, UINT64_C(1767225600000000), 8);
    put_bytes(out, texts, sizeof texts);
}

static void put_roots(Output *out)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Word));
    for (size_t group = 0; group <= IN_NO_GROUP; group++)
        for (size_t i = 0; i < out->writer->groups[group]->len; i++) {
            Word root = g_array_index(out->writer->groups[group], Word, i);
            if (g_hash_table_add(seen, GINT_TO_POINTER(place_of(root))))
                g_array_append_val(roots, root);
        }
    put_number(out, roots->len, 4);
    put_number(out, out->style.version_2 ? 4 : 8, 4);
    for (size_t i = 0; i < roots->len; i++)
        put_address(out, g_array_index(roots, Word, i));
}

static void put_groups(Output *out)
{
    for (size_t group = 0; group < IN_NO_GROUP; group++) {
        const GArray *roots = out->writer->groups[group];
        put_number(out, roots->len, 4);
        for (size_t i = 0; i < roots->len; i++)
            put_address(out, g_array_index(roots, Word, i));
    }
    const GArray *refs = out->writer->napi_refs;
    put_number(out, refs->len ? refs->len / 2 : UINT32_MAX, 4);
    for (size_t i = 0; i < refs->len; i += 2) {
        put_number(out, g_array_index(refs, Word, i), 8);
        put_address(out, g_array_index(refs, Word, i + 1));
    }
}

/* Version 2 gives no string its text. */
static bool is_named(const Output *out, int32_t place)
{
    const RawheapWriter *writer = out->writer;
    return !out->style.version_2 || place < 0 ||
           word_spool_get(&writer->words, (uint64_t)place) != writer->vm_classes[out->string_type].address;
}

static void put_names(Output *out)
{
    const GArray *texts = out->writer->texts;
    uint64_t start = out->size;
    put_number(out, texts->len, 8);
    for (size_t number = 0; number < texts->len; number++) {
        Text text = g_array_index(texts, Text, number);
        const int32_t *places = (const int32_t *)(void *)text.places->data;
        size_t count = text.places->len && is_named(out, places[0]) ? text.places->len : 0;
        put_number(out, strlen(text.text), 4);
        put_number(out, count, 4);
        for (size_t i = 0; i < count; i++)
            put_address(out, address_of(places[i]));
        put_bytes(out, text.text, strlen(text.text) + 1);
    }
    put_number(out, 0, (start - out->size) % 8);
}

static Entry read_entry(Output *out, uint64_t index)
{
    const RawheapWriter *writer = out->writer;
    uint64_t packed = word_spool_read_one(&out->table, index);
    uint64_t end = index + 1 < writer->table.count ? (uint32_t)word_spool_read_one(&out->table, index + 1)
                                                   : writer->words.count;
    Entry entry = {
        .place = (uint32_t)packed, .words = end - (uint32_t)packed, .type = (uint8_t)(packed >> 32)};
    entry.size = (uint32_t)(entry.type == out->string_type ? packed >> 40 : entry.words * 8);
    return entry;
}

static void put_table(Output *out)
{
    uint64_t count = out->writer->table.count;
    put_number(out, count, 4);
    put_number(out, ENTRY_SIZE, 4);
    for (uint64_t index = 0; index < count; index++) {
        Entry entry = read_entry(out, index);
        bool hashed =
            out->style.hashes_in_ids && entry.type >= out->first_js_type && entry.type <= out->last_js_type;
        uint64_t id =
            id_of(index) | (hashed ? word_spool_read_one(&out->words, entry.place + HASH_WORD) << 32 : 0);
        put_address(out, address_of((int64_t)entry.place));
        if (out->style.version_2) {
            bool native = entry.type == out->native_type;
            put_number(out, entry.size, 4);
            put_number(out, id, 8);
            put_number(out, native ? word_spool_read_one(&out->words, entry.place + BINDING_SIZE_WORD) : 0,
                       4);
            put_number(out, entry.type, 4);
        } else {
            put_number(out, id, 8);
            put_number(out, entry.size | (count * ENTRY_SIZE + entry.place * 8) << 32, 8);
        }
    }
}

/* Like the runtime, takes any multiple of 8 for a pointer, an array's length included. */
static void put_token(Output *out, Word word)
{
    if (word == 0 || word % 8 || word >> 48)
        put_number(out, 2, 1);
    else
        put_address(out, word < HEAP_START / 2 ? address_of(-REGION_WORDS) : word);
}

static void put_data(Output *out)
{
    for (uint64_t place = 0, count; place < out->writer->words.count; place += count) {
        count = out->writer->words.count - place;
        const Word *words = word_spool_read(&out->words, place, &count);
        if (out->style.version_2) {
            for (uint64_t i = 0; i < count; i++)
                put_token(out, words[i]);
        } else if (G_BYTE_ORDER == G_LITTLE_ENDIAN) {
            put_bytes(out, words, count * 8);
        } else {
            for (uint64_t i = 0; i < count; i++)
                put_number(out, words[i], 8);
        }
    }
}

static void put_file(Output *out)
{
    uint64_t index[6];
    put_header(out);
    index[0] = out->size;
    put_roots(out);
    index[1] = out->size - index[0];
    put_groups(out);
    index[2] = out->size;
    put_names(out);
    index[3] = out->size - index[2];
    index[4] = out->size;
    put_table(out);
    put_data(out);
    index[5] = out->size - index[4];
    for (size_t i = 0; i < G_N_ELEMENTS(index); i++)
        put_number(out, index[i], 4);
    put_number(out, G_N_ELEMENTS(index), 4);
    put_number(out, 4, 4);
    if (out->style.bare)
        return;
    uint64_t body = out->size;
    g_autofree char *json = json_dumps(out->writer->metadata, JSON_COMPACT);
    put_bytes(out, json, strlen(json));
    put_number(out, body, 4);
    put_number(out, strlen(json), 4);
}

bool rawheap_save(RawheapWriter *writer, RawheapStyle style, const char *path, GError **error)
{
    enum { BUFFER = 1 << 20 };
    g_autofree char *buffer = g_malloc(BUFFER);
    Output out = {.writer = writer,
                  .style = style,
                  .file = fopen(path, "we"),
                  .table.spool = &writer->table,
                  .words.spool = &writer->words,
                  .string_type = type_number(writer, "LINE_STRING"),
                  .native_type = type_number(writer, "JS_NATIVE_POINTER"),
                  .first_js_type = type_number(writer, "JS_OBJECT"),
                  .last_js_type = type_number(writer, "JS_GLOBAL_OBJECT")};
    if (!out.file)
        return failure_errno(error, path);
    setvbuf(out.file, buffer, _IOFBF, BUFFER);
    put_file(&out);
    bool failed = ferror(out.file);
    return (fclose(out.file) == 0 && !failed) || failure_errno(error, path);
}
