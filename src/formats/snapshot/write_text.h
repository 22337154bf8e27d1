/* The text of a large JSON file, formatted on all threads and written in order. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_WRITE_TEXT_H
#define HEAPTUI_FORMATS_SNAPSHOT_WRITE_TEXT_H

#include "base/draft.h"
#include "base/task.h"

#include <string.h>

enum { NUMBER_ROOM = 24 };

/* For put_number. output_init fills the table with digit values, the first in the lowest byte. */
extern uint32_t four_digits[10000];
char *put_long_number(char *at, uint64_t number);

/* Appends a comma and a number to a record that starts with room for it. Returns the new end. */
static inline char *put_number(char *at, uint64_t number)
{
    *at++ = ',';
    if (number < 10) {
        *at = (char)('0' + number);
        return at + 1;
    }
    if (number >= 100000000)
        return put_long_number(at, number);
    uint64_t head = four_digits[(uint32_t)number / 10000], tail = four_digits[(uint32_t)number % 10000];
    uint64_t digits = head | tail << 32;
    unsigned zeros = (unsigned)__builtin_ctzll(digits) / 8;
    digits = GUINT64_TO_LE((digits | UINT64_C(0x3030303030303030)) >> zeros * 8);
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

/* Where to put up to `numbers` more; record_end then takes them in. */
static inline char *record_begin(GString *out, size_t numbers)
{
    size_t length = out->len;
    if (G_UNLIKELY(length + numbers * NUMBER_ROOM >= out->allocated_len)) {
        g_string_set_size(out, length + numbers * NUMBER_ROOM);
        out->len = length;
    }
    return out->str + length;
}

static inline void record_end(GString *out, const char *at)
{
    out->len = (size_t)(at - out->str);
}

void put_record(GString *out, const uint64_t *numbers, size_t count);

/* A comma and a JSON string. Invalid UTF-8 is replaced. */
void put_string(GString *out, const char *text);

typedef struct {
    Draft *draft;
    Task *task;
    GError *error; /* the first; nothing is written after it */
} Output;

void output_init(Output *output, Draft *draft, Task *task);
void output_text(Output *output, const char *text);

/* Appends one piece of an array, with a comma before each item. */
typedef void PieceFunction(void *context, size_t piece, GString *out);

/* Writes `,"key":[...]` from its pieces, and advances the task by one for each. */
void output_array(Output *output, const char *key, size_t pieces, PieceFunction *function, void *context);

#endif
