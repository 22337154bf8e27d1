#include "input/leak_list.h"

#include "base/json_text.h"
#include "base/mapping.h"

#include <math.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>

enum { START_SIZE = 8 << 10 };

static GString *decode_start(Bytes file)
{
    return json_text_decode(bytes_slice(file, 0, START_SIZE));
}

bool leak_list_recognise_start(Bytes start)
{
    g_autoptr(GString) text = decode_start(start);
    char *value = g_strstrip(text->str);
    if (value[0] == '{')
        return strstr(value, "\"leakObjList\"") != NULL;
    if (value[0] != '[')
        return false;
    char *first = g_strchug(value + 1);
    Bytes entry = {(const uint8_t *)first, strlen(first)};
    return g_str_equal(first, "]") ||
           (json_text_member(entry, "hash").size && json_text_member(entry, "name").size);
}

bool leak_list_recognise(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    return file && leak_list_recognise_start(file->bytes);
}

char *leak_list_peek_checksum(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    if (!file)
        return NULL;
    g_autoptr(GString) start = decode_start(file->bytes);
    char *checksum = json_text_string(json_text_member(json_text_bytes(start), "snapshot_hash"));
    if (checksum)
        return checksum;
    g_autoptr(GString) whole = json_text_decode(file->bytes);
    return json_text_string(json_text_member(json_text_bytes(whole), "snapshot_hash"));
}

/* A hash has 32 bits, and JavaScript may print them with a sign. */
static bool read_hash(const json_t *value, uint32_t *hash)
{
    gint64 quoted = 0;
    if (!json_is_number(value) &&
        !(json_is_string(value) &&
          g_ascii_string_to_signed(json_string_value(value), 10, INT32_MIN, UINT32_MAX, &quoted, NULL)))
        return false;
    double number = json_is_number(value) ? json_number_value(value) : (double)quoted;
    if (number < INT32_MIN || number > UINT32_MAX || number != floor(number))
        return false;
    *hash = (uint32_t)(int64_t)number;
    return true;
}

static char *copy_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return g_strdup(text ? text : "");
}

static bool read_entries(LeakList *list, const json_t *root, GError **error)
{
    const json_t *entries = json_is_array(root) ? root : json_object_get(root, "leakObjList");
    if (!json_is_array(entries))
        return failure(error, "is not a leak list: it has no array named leakObjList");
    list->entries = g_new0(ListedLeak, json_array_size(entries));
    for (; list->count < json_array_size(entries); list->count++) {
        const json_t *entry = json_array_get(entries, list->count);
        ListedLeak *leak = &list->entries[list->count];
        if (!read_hash(json_object_get(entry, "hash"), &leak->hash))
            return failure(error, "is not a leak list: entry %zu has no 32-bit \"hash\"", list->count + 1);
        leak->name = copy_text(entry, "name");
        leak->message = copy_text(entry, "msg");
    }
    const char *checksum = json_string_value(json_object_get(root, "snapshot_hash"));
    list->dump_checksum = checksum && *checksum ? g_strdup(checksum) : NULL;
    return true;
}

LeakList *leak_list_read(const char *path, GError **error)
{
    g_autoptr(GString) text = json_text_read(path, error);
    if (!text)
        return NULL;
    char first = text->str[strspn(text->str, " \t\r\n")];
    if (first != '{' && first != '[') {
        error_set(error, "is not a leak list: it is no JSON object or array");
        return NULL;
    }
    json_auto_t *root = json_text_parse(json_text_bytes(text), error);
    g_autoptr(LeakList) list = g_new0(LeakList, 1);
    return root && read_entries(list, root, error) ? g_steal_pointer(&list) : NULL;
}

void leak_list_free(LeakList *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++) {
        g_free(list->entries[i].name);
        g_free(list->entries[i].message);
    }
    g_free(list->entries);
    g_free(list->dump_checksum);
    g_free(list);
}

/* The watcher takes its checksum at about the time when the trailer is appended, so either may come first. */
static size_t size_without_trailer(Bytes dump)
{
    uint64_t trailer = bytes_le32(dump, dump.size - 4) + UINT64_C(8);
    bool present = trailer < dump.size && bytes_le32(dump, dump.size - 8) == (uint32_t)(dump.size - trailer);
    return present ? dump.size - trailer : dump.size;
}

static void write_digest(struct sha256_ctx state, char *hex)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&state, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
}

DumpChecksums leak_list_checksums(Bytes dump)
{
    DumpChecksums checksums = {0};
    size_t body = size_without_trailer(dump);
    struct sha256_ctx state;
    sha256_init(&state);
    sha256_update(&state, body, dump.data);
    write_digest(state, checksums.body);
    sha256_update(&state, dump.size - body, dump.data + body);
    write_digest(state, checksums.whole);
    return checksums;
}

bool leak_list_checksums_match(const DumpChecksums *checksums, const char *checksum)
{
    return g_ascii_strcasecmp(checksum, checksums->whole) == 0 ||
           g_ascii_strcasecmp(checksum, checksums->body) == 0;
}

bool leak_list_checksum_fits(const LeakList *list, Bytes dump)
{
    if (!list->dump_checksum)
        return true;
    DumpChecksums checksums = leak_list_checksums(dump);
    return leak_list_checksums_match(&checksums, list->dump_checksum);
}
