#include "formats/perfetto/id_table.h"

#include "formats/perfetto/proto.h"

enum { ID_FIELD = 1, MOST_ROWS = 1 << 30 };

void id_table_add(IdTable *table, Bytes message)
{
    if (table->count == MOST_ROWS)
        return;
    if (table->count == table->room) {
        table->room = MAX(table->room * 2, 16);
        table->ids = g_renew(Keyed, table->ids, table->room);
        table->messages = g_renew(Bytes, table->messages, table->room);
    }
    table->ids[table->count] = (Keyed){proto_number(message, ID_FIELD), table->count};
    table->messages[table->count++] = message;
}

void id_table_seal(IdTable *table)
{
    if (table->count < 2)
        return;
    sort_keyed(table->ids, table->count);
    uint32_t kept = 0;
    for (uint32_t row = 0; row < table->count; row++)
        if (row + 1 == table->count || table->ids[row].key != table->ids[row + 1].key)
            table->ids[kept++] = table->ids[row];
    table->count = kept;
}

void id_table_clear(IdTable *table)
{
    g_free(table->ids);
    g_free(table->messages);
    *table = (IdTable){0};
}
