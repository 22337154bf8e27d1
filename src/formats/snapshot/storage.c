#include "formats/snapshot/storage.h"

enum { FEW_PAIRS = 256 };

static bool is_own(const Edges *edges, RefId edge, LinkKind kind)
{
    return (edges->kind[edge] & (EDGE_KINDS | EDGE_REF)) == (kind | EDGE_REF);
}

static bool is_slot(const Edges *edges, RefId edge)
{
    return (edges->kind[edge] & EDGE_REF) && edge_is_slot(edges, edge);
}

static void pair_sorted(const Load *load, Span own, LinkKind kind, Span slots, TwinFunction *function)
{
    const Edges *edges = &load->edges;
    g_autofree Keyed *sorted = g_new(Keyed, (size_t)(own.end - own.begin) + (slots.end - slots.begin));
    size_t own_count = 0;
    for (RefId edge = own.end; edge-- > own.begin;)
        if (is_own(edges, edge, kind))
            sorted[own_count++] = (Keyed){edge_code(edges, edge), edge};
    size_t count = own_count;
    for (RefId edge = slots.end; edge-- > slots.begin;)
        if (is_slot(edges, edge))
            sorted[count++] = (Keyed){edge_code(edges, edge), edge};
    sort_keyed(sorted, own_count);
    sort_keyed(sorted + own_count, count - own_count);
    for (size_t i = 0, j = own_count; i < own_count && j < count;) {
        int order = ORDER(sorted[i].key, sorted[j].key);
        if (order == 0)
            function(load, sorted[i].item, sorted[j].item);
        i += order <= 0;
        j += order >= 0;
    }
}

/* Goes backwards, since properties that lie in the object itself come first and have no twin. The function
 * takes each slot out of the search. */
void storage_pair_twins(const Load *load, Span own, LinkKind kind, Span slots, TwinFunction *function)
{
    const Edges *edges = &load->edges;
    for (;;) {
        while (slots.begin < slots.end && !is_slot(edges, slots.end - 1))
            slots.end--;
        while (slots.begin < slots.end && own.begin < own.end && !is_own(edges, own.end - 1, kind))
            own.end--;
        if (own.begin == own.end || slots.begin == slots.end)
            return;
        if (edge_code(edges, own.end - 1) != edge_code(edges, slots.end - 1))
            break;
        function(load, --own.end, --slots.end);
    }
    if ((uint64_t)(own.end - own.begin) * (slots.end - slots.begin) > FEW_PAIRS) {
        pair_sorted(load, own, kind, slots, function);
        return;
    }
    for (RefId slot = slots.end; slot-- > slots.begin;) {
        for (RefId edge = own.end; edge-- > own.begin && is_slot(edges, slot);) {
            if (is_own(edges, edge, kind) && edge_code(edges, edge) == edge_code(edges, slot))
                function(load, edge, slot);
        }
    }
}

uint32_t storage_label_table(const Load *load, Span slots, Table table)
{
    const Edges *edges = &load->edges;
    uint32_t count = 0, key_slot = NO_LABEL;
    for (RefId edge = slots.begin; edge < slots.end; edge++) {
        uint32_t slot = edges->label[edge];
        if (!edge_is_slot(edges, edge) || (table.stride && slot < table.first) ||
            edge_code(edges, edge) == CODE_ABSENT)
            continue;
        uint32_t part = table.stride ? (slot - table.first) % table.stride : table.map;
        if (part == 0) {
            /* A key stays on show until its value turns up. */
            edge_relabel(edges, edge, LINK_MEMBER | EDGE_SHOWN, NO_LABEL);
            key_slot = slot;
            count++;
        } else if (part == 1 && table.map) {
            bool keyed = key_slot != NO_LABEL && key_slot + 1 == slot;
            edge_relabel(edges, edge, LINK_ENTRY | EDGE_SHOWN,
                         keyed ? edge_code(edges, edge - 1) : CODE_UNKNOWN);
            if (keyed)
                edges->kind[edge - 1] &= (uint8_t)~EDGE_SHOWN;
            count += !keyed;
        }
    }
    return count;
}
