#include "base/json_text.h"

#include <sys/stat.h>
#include <unistd.h>

GString *json_text_decode(Bytes bytes)
{
    g_autofree char *converted = NULL;
    if (bytes_match(bytes, 0, "\xff\xfe") || bytes_match(bytes, 0, "\xfe\xff")) {
        gsize read, size = 0;
        converted =
            g_convert((const char *)bytes.data, (gssize)bytes.size, "UTF-8", "UTF-16", &read, &size, NULL);
        bytes = converted ? (Bytes){(const uint8_t *)converted, size} : bytes;
    }
    if (bytes_match(bytes, 0, "\xef\xbb\xbf"))
        bytes = bytes_slice(bytes, 3, bytes.size);
    return g_string_new_len((const char *)bytes.data, (gssize)bytes.size);
}

GString *json_text_read(const char *path, GError **error)
{
    struct stat status;
    g_autofree char *content = NULL;
    gsize size = 0;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        error_set(error, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        error_set(error, S_ISDIR(status.st_mode) ? "is a directory" : "is not a regular file");
    else if (!g_file_get_contents(path, &content, &size, NULL))
        error_set(error, "cannot be read");
    else if (size == 0)
        error_set(error, "is empty");
    else
        return json_text_decode((Bytes){(const uint8_t *)content, size});
    return NULL;
}

json_t *json_text_parse(Bytes text, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text.size ? (const char *)text.data : "", (gssize)text.size);
    json_error_t cause;
    json_t *value = json_loads(valid, JSON_DECODE_ANY | JSON_ALLOW_NUL, &cause);
    if (!value && json_error_code(&cause) == json_error_premature_end_of_input)
        error_set(error, "was cut short: its JSON ends early, at line %d", cause.line);
    else if (!value)
        error_set(error, "is not valid JSON: line %d, column %d: %s", cause.line, cause.column, cause.text);
    return value;
}

char *json_text_string(Bytes value)
{
    if (value.size < 2 || value.data[0] != '"')
        return NULL;
    if (!memchr(value.data, '\\', value.size))
        return g_strndup((const char *)value.data + 1, value.size - 2);
    json_auto_t *string = json_text_parse(value, NULL);
    return g_strdup(json_string_value(string));
}

char json_text_peek(Cursor *cursor)
{
    while (g_ascii_isspace(bytes_u8(cursor->bytes, cursor->at)))
        cursor->at++;
    return (char)bytes_u8(cursor->bytes, cursor->at);
}

bool json_text_take(Cursor *cursor, char expected)
{
    bool found = json_text_peek(cursor) == expected;
    cursor->at += found;
    return found;
}

size_t json_text_string_end(Bytes text, size_t start)
{
    for (size_t at = start; at < text.size; at++) {
        const uint8_t *quote = memchr(text.data + at, '"', text.size - at);
        if (!quote)
            break;
        size_t backslashes = at = (size_t)(quote - text.data);
        while (backslashes > start && text.data[backslashes - 1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            return at;
    }
    return text.size;
}

static bool skip_string(Cursor *cursor)
{
    cursor->at = json_text_string_end(cursor->bytes, cursor->at + 1);
    return json_text_take(cursor, '"');
}

/* Matches brackets and quotes; what lies between them is checked only when it is parsed. */
static bool take_value(Cursor *cursor, Bytes *value)
{
    json_text_peek(cursor);
    size_t start = cursor->at, depth = 0;
    do {
        char next = json_text_peek(cursor);
        if (!next || (depth == 0 && strchr("]},:", next)) || (next == '"' && !skip_string(cursor)))
            return false;
        depth += (size_t)((next == '{' || next == '[') - (next == '}' || next == ']'));
        if (strchr("{}[],:", next))
            cursor->at++;
        else if (next != '"')
            while (!strchr("{}[],:\" \t\r\n", bytes_u8(cursor->bytes, cursor->at)))
                cursor->at++;
    } while (depth > 0);
    *value = bytes_slice(cursor->bytes, start, cursor->at - start);
    return true;
}

bool json_text_next_member(Cursor *cursor, Bytes *key, Bytes *value)
{
    bool first = cursor->at == 0, sound = !first || json_text_take(cursor, '{');
    if (sound && json_text_take(cursor, '}')) {
        cursor->overrun = json_text_peek(cursor) != '\0';
        return false;
    }
    cursor->overrun = !(sound && (first || json_text_take(cursor, ',')) && json_text_peek(cursor) == '"' &&
                        take_value(cursor, key) && json_text_take(cursor, ':') && take_value(cursor, value));
    return !cursor->overrun;
}

Bytes json_text_member(Bytes object, const char *name)
{
    Cursor cursor = {.bytes = object};
    for (Bytes key, value; json_text_next_member(&cursor, &key, &value);)
        if (key.size == strlen(name) + 2 && bytes_match(key, 1, name))
            return value;
    return (Bytes){0};
}

bool json_text_failure(Bytes text, GError **error)
{
    json_auto_t *value = json_text_parse(text, error);
    return value ? failure(error, "is not a JSON object") : false;
}
