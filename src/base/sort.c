#include "base/sort.h"

#include "base/pages.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 2048 };

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    return ORDER(((const Keyed *)left)->key, ((const Keyed *)right)->key);
}

static void distribute(const Keyed *from, Keyed *to, size_t count, unsigned shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        start += next[digit];
        next[digit] = start - next[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

void sort_keyed(Keyed *items, size_t count)
{
    if (count <= FEW) {
        g_qsort_with_data(items, (int)count, sizeof *items, compare_keys, NULL);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    auto_pages Keyed *spare = pages_new(Keyed, count);
    Keyed *from = items;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        Keyed *to = from == items ? spare : items;
        distribute(from, to, count, shift);
        from = to;
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}
