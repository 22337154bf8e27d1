/* A snapshot's table of strings. They stay in the file, and are decoded when they are asked for. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_STRING_TABLE_H
#define HEAPTUI_FORMATS_SNAPSHOT_STRING_TABLE_H

#include "base/bytes.h"
#include "base/task.h"

typedef struct {
    Bytes file;
    const uint64_t *starts; /* of each string, just after its quote */
    size_t count;
    bool split_bytes; /* the writer may have made a character from U+FF80 up of each byte beyond ASCII */
} Strings;

/* Lists the whole strings from the cursor on, in pages, and leaves it at the first byte that belongs to none.
 */
uint64_t *strings_find(Cursor *cursor, size_t *count, const Task *task);

/* At most `limit` bytes as they stand in the file. None for an index past the table. */
Bytes strings_raw(const Strings *strings, uint32_t index, size_t limit);

/* Appends the text, stopping soon after `limit` bytes. NUL and lone surrogates become U+FFFD. */
void strings_decode(const Strings *strings, uint32_t index, size_t limit, GString *out);

#endif
