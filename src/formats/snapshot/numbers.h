/* JSON arrays of unsigned integers, parsed on all threads straight from the file. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_NUMBERS_H
#define HEAPTUI_FORMATS_SNAPSHOT_NUMBERS_H

#include "base/bytes.h"
#include "base/task.h"

typedef struct {
    Bytes text;       /* after the bracket, up to the first byte that is no digit, comma or space */
    uint64_t *before; /* for each chunk of the text, how many numbers end before it */
    uint64_t count;
} Numbers;

/* Finds the end of the array whose items `rest` starts with, and counts them. A number that runs up to the
 * end of `rest` may lack digits, and is left out. */
Numbers numbers_measure(Bytes rest, Task *task);
void numbers_clear(Numbers *numbers);

enum { MOST_FIELDS = 16 };

/* Where one field of each record goes. A number too large for its column becomes the largest that fits. */
typedef struct {
    void *items;   /* NULL to pass over the field */
    unsigned size; /* of an item: 1, 4 or 8 */
    /* Unless 0, items of size 4 are quotients, and a number with a remainder is too large. */
    unsigned divisor;
} Column;

/* Fills the columns with the whole records of `fields` numbers each. Advances the task by the size of the
 * text. */
void numbers_parse(const Numbers *numbers, const Column *columns, size_t fields, Task *task);

#endif
