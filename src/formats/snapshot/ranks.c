#include "formats/snapshot/ranks.h"

enum { RANK_BLOCK = 64 };

/* How many references and shown edges come before a block of edges. */
typedef struct Rank {
    uint32_t refs, shown;
} Rank;

static inline uint32_t count_flag(const uint8_t *kinds, size_t count, unsigned flag)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint32_t found = 0;
    size_t at = 0;
    for (uint64_t eight; at + sizeof eight <= count; at += sizeof eight) {
        memcpy(&eight, kinds + at, sizeof eight);
        /* The product has the sum of all eight bytes in its highest. */
        found += (uint32_t)((eight >> __builtin_ctz(flag) & each) * each >> 56);
    }
    for (; at < count; at++)
        found += (kinds[at] & flag) != 0;
    return found;
}

void ranks_put(Store *store, const uint8_t *kinds, size_t count)
{
    size_t whole_blocks = count / RANK_BLOCK;
    Rank *blocks = pages_new(Rank, whole_blocks + 1);
    for (size_t block = 0; block < whole_blocks; block++, kinds += RANK_BLOCK)
        blocks[block + 1] = (Rank){blocks[block].refs + count_flag(kinds, RANK_BLOCK, EDGE_REF),
                                   blocks[block].shown + count_flag(kinds, RANK_BLOCK, EDGE_SHOWN)};
    store_put(store, "snapshot.ranks", blocks, (whole_blocks + 1) * sizeof *blocks);
}

Ranks ranks_attach(const Store *store, const uint8_t *kinds, size_t count)
{
    return (Ranks){kinds, store_exactly(store, "snapshot.ranks", sizeof(Rank), count / RANK_BLOCK + 1)};
}

static uint32_t rank_of_block(const Ranks *ranks, size_t block, unsigned flag)
{
    return flag == EDGE_REF ? ranks->blocks[block].refs : ranks->blocks[block].shown;
}

/* How many edges before this one have the flag. */
static uint32_t rank_of(const Ranks *ranks, RefId edge, unsigned flag)
{
    return rank_of_block(ranks, edge / RANK_BLOCK, flag) +
           count_flag(ranks->kinds + edge - edge % RANK_BLOCK, edge % RANK_BLOCK, flag);
}

size_t ranks_count(const Ranks *ranks, Span span, unsigned flag)
{
    size_t length = span.end - span.begin;
    if (length < 2 * RANK_BLOCK)
        return count_flag(ranks->kinds + span.begin, length, flag);
    return MIN(length, rank_of(ranks, span.end, flag) - rank_of(ranks, span.begin, flag));
}

RefId ranks_find(const Ranks *ranks, Span span, unsigned flag, uint32_t skip)
{
    RefId edge = span.begin;
    if (span.end - span.begin > 2 * RANK_BLOCK) {
        uint32_t wanted = rank_of(ranks, span.begin, flag) + skip;
        size_t low = span.begin / RANK_BLOCK, high = span.end / RANK_BLOCK;
        while (low < high) {
            size_t middle = (low + high + 1) / 2;
            if (rank_of_block(ranks, middle, flag) <= wanted)
                low = middle;
            else
                high = middle - 1;
        }
        edge = (RefId)(low * RANK_BLOCK);
        skip = wanted - rank_of_block(ranks, low, flag);
    }
    while (edge < span.end && !((ranks->kinds[edge] & flag) && skip-- == 0))
        edge++;
    return edge;
}
