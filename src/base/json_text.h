/* JSON files as tools and editors save them, and a quick walk over large ones that parses only what is asked
 * for. */
#ifndef HEAPTUI_BASE_JSON_TEXT_H
#define HEAPTUI_BASE_JSON_TEXT_H

#include "base/bytes.h"
#include "base/error.h"

#include <jansson.h>

/* A copy as UTF-8, without a byte order mark. UTF-16 is converted if it has one. */
GString *json_text_decode(Bytes bytes);

/* Likewise, from a file or a pipe. The error gives the cause, not the path. */
GString *json_text_read(const char *path, GError **error);

static inline Bytes json_text_bytes(const GString *text)
{
    return (Bytes){(const uint8_t *)text->str, text->len};
}

/* Parses one value, replacing bytes that are not UTF-8. The error gives the line. */
json_t *json_text_parse(Bytes text, GError **error);

/* The content of a string value; NULL for any other text. */
char *json_text_string(Bytes value);

/* The next character that is not white space, without taking it; 0 at the end. */
char json_text_peek(Cursor *cursor);

/* Takes that character if it is the expected one. */
bool json_text_take(Cursor *cursor, char expected);

/* The position of the quote that closes the string whose content starts here, or the size of the text. */
size_t json_text_string_end(Bytes text, size_t start);

/* Steps to the next member of the object that the cursor's text holds, and gives the text of its key and of
 * its value. False at the end, with `overrun` set if the text is no whole object. */
bool json_text_next_member(Cursor *cursor, Bytes *key, Bytes *value);

/* The text of one member's value, or no bytes. */
Bytes json_text_member(Bytes object, const char *name);

/* Says why json_text_next_member overran, and yields false. */
bool json_text_failure(Bytes text, GError **error);

#endif
