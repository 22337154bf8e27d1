/* Messages by the id in their first field, which is how a trace defines types, names, frames and processes.
 * Add them all, seal the table, then look them up from any thread. */
#ifndef HEAPTUI_FORMATS_PERFETTO_ID_TABLE_H
#define HEAPTUI_FORMATS_PERFETTO_ID_TABLE_H

#include "base/bytes.h"
#include "base/sort.h"

/* The field of an InternedString, which defines a name, that holds its text. */
enum { STRING_TEXT = 2 };

/* A zeroed one is empty. */
typedef struct {
    Keyed *ids;      /* once sealed, ascending and distinct */
    Bytes *messages; /* in the order of adding */
    uint32_t count, room;
} IdTable;

void id_table_add(IdTable *table, Bytes message);

/* Of messages with one id, the last counts. */
void id_table_seal(IdTable *table);
void id_table_clear(IdTable *table);

/* The id's row, or `count` if it has none: an array of count + 1 items has a place for the unknown. */
static inline uint32_t id_table_row(const IdTable *table, uint64_t id)
{
    if (table->count == 0)
        return 0;
    /* Writers mostly count their ids up without gaps. */
    uint64_t row = id - table->ids[0].key;
    if (row >= table->count || table->ids[row].key != id)
        row = keyed_lower_bound(table->ids, table->count, id);
    return row < table->count && table->ids[row].key == id ? (uint32_t)row : table->count;
}

/* No bytes for the unknown. */
static inline Bytes id_table_at(const IdTable *table, uint32_t row)
{
    return row < table->count ? table->messages[table->ids[row].item] : (Bytes){0};
}

static inline Bytes id_table_find(const IdTable *table, uint64_t id)
{
    return id_table_at(table, id_table_row(table, id));
}

#endif
