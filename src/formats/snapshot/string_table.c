#include "formats/snapshot/string_table.h"

#include "base/json_text.h"
#include "base/pages.h"
#include "formats/utf16.h"

enum { ESCAPE_LENGTH = 6, MOST_STRINGS = 1 << 30 };

uint64_t *strings_find(Cursor *cursor, size_t *count, const Task *task)
{
    Bytes text = cursor->bytes;
    size_t room = 1 << 16, at = cursor->at, found = 0;
    uint64_t *starts = pages_new(uint64_t, room);
    for (; at < text.size && found < MOST_STRINGS && !task_cancelled(task); at++) {
        if (text.data[at] == ',' || g_ascii_isspace(text.data[at]))
            continue;
        if (text.data[at] != '"')
            break;
        if (found == room)
            starts = pages_resize(starts, room *= 4, sizeof *starts);
        starts[found] = at + 1;
        at = json_text_string_end(text, at + 1);
        found += at < text.size;
    }
    cursor->at = MIN(at, text.size);
    *count = found;
    return starts;
}

Bytes strings_raw(const Strings *strings, uint32_t index, size_t limit)
{
    Bytes text =
        bytes_slice(strings->file, index < strings->count ? strings->starts[index] : UINT64_MAX, limit);
    return (Bytes){text.data, json_text_string_end(text, 0)};
}

/* The unit of a \uXXXX escape at this position, or -1. */
static int32_t unit_at(Bytes raw, size_t at)
{
    int32_t unit = bytes_match(raw, at, "\\u") ? 0 : -1;
    for (size_t i = 2; i < ESCAPE_LENGTH && unit >= 0; i++) {
        int digit = g_ascii_xdigit_value((char)bytes_u8(raw, at + i));
        unit = digit < 0 ? -1 : unit << 4 | digit;
    }
    return unit;
}

/* Returns the length of the escape. */
static size_t decode_escape(Bytes raw, size_t at, GString *out)
{
    int32_t unit = unit_at(raw, at);
    if (unit < 0) {
        static const char letters[] = "bfnrt";
        char letter = (char)bytes_u8(raw, at + 1);
        const char *known = letter ? strchr(letters, letter) : NULL;
        if (letter)
            g_string_append_c(out, known ? "\b\f\n\r\t"[known - letters] : letter);
        return 2;
    }
    int32_t next = MAX(unit_at(raw, at + ESCAPE_LENGTH), 0);
    return ESCAPE_LENGTH * utf16_append(out, unit ? (gunichar)unit : UTF16_REPLACEMENT, (gunichar)next);
}

static bool is_split_byte(const char *text)
{
    return (uint8_t)text[0] == 0xef && ((uint8_t)text[1] & 0xfe) == 0xbe && ((uint8_t)text[2] & 0xc0) == 0x80;
}

/* Replaces each run of such characters by their low bytes, if those are UTF-8. Text that was cut off may end
 * in part of a character. */
static void join_split_bytes(GString *text, size_t start, bool cut_off)
{
    g_autoptr(GString) run = g_string_new(NULL);
    char *to = text->str + start;
    for (const char *from = to; *from;) {
        const char *end = from, *invalid;
        for (g_string_truncate(run, 0); is_split_byte(end); end += 3)
            g_string_append_c(run, (char)((uint8_t)end[1] << 6 | (end[2] & 0x3f)));
        if (run->len && (g_utf8_validate(run->str, -1, &invalid) ||
                         (cut_off && !*end &&
                          g_utf8_get_char_validated(invalid, (gssize)strlen(invalid)) == (gunichar)-2))) {
            to = mempcpy(to, run->str, (size_t)(invalid - run->str));
            from = end;
        } else {
            do
                *to++ = *from++;
            while (from < end);
        }
    }
    g_string_truncate(text, (size_t)(to - text->str));
}

void strings_decode(const Strings *strings, uint32_t index, size_t limit, GString *out)
{
    /* A split byte takes three when decoded, and at most an escape's length in the file. */
    size_t room = (MIN(limit, G_MAXINT) + 8) * (strings->split_bytes ? 3 : 1), start = out->len, at = 0;
    Bytes raw = strings_raw(strings, index, (room + 2) * ESCAPE_LENGTH);
    while (at < raw.size && (out->len - start < room || (raw.data[at] & 0xc0) == 0x80)) {
        if (raw.data[at] == '\\')
            at += decode_escape(raw, at, out);
        else if (raw.data[at++])
            g_string_append_c(out, (char)raw.data[at - 1]);
        else
            g_string_append_unichar(out, UTF16_REPLACEMENT);
    }
    if (strings->split_bytes && memchr(out->str + start, 0xef, out->len - start))
        join_split_bytes(out, start, at < raw.size);
}
