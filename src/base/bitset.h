/* Sets of small numbers, one bit each, as arrays of words in pages. Callers keep numbers below the size. */
#ifndef HEAPTUI_BASE_BITSET_H
#define HEAPTUI_BASE_BITSET_H

#include "base/pages.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Bitset;

static inline size_t bitset_words(size_t size)
{
    return size / 64 + 1;
}

/* Empty. Free it with pages_free. */
static inline Bitset *bitset_new(size_t size)
{
    return pages_new(Bitset, bitset_words(size));
}

static inline bool bitset_has(const Bitset *set, size_t number)
{
    return set[number / 64] >> (number % 64) & 1;
}

static inline void bitset_add(Bitset *set, size_t number)
{
    set[number / 64] |= UINT64_C(1) << (number % 64);
}

static inline void bitset_remove(Bitset *set, size_t number)
{
    set[number / 64] &= ~(UINT64_C(1) << (number % 64));
}

/* Adds the number, and tells whether it was new. */
static inline bool bitset_claim(Bitset *set, size_t number)
{
    if (bitset_has(set, number))
        return false;
    bitset_add(set, number);
    return true;
}

/* The first member from `number` on, or `end` if there is none below it. */
static inline size_t bitset_next(const Bitset *set, size_t number, size_t end)
{
    while (number < end) {
        uint64_t rest = set[number / 64] >> (number % 64);
        if (rest)
            return MIN(number + (size_t)__builtin_ctzll(rest), end);
        number = (number | 63) + 1;
    }
    return end;
}

#define BITSET_FOREACH(member, set, end)                                         \
    for (uint32_t member = (uint32_t)bitset_next(set, 0, end); (member) < (end); \
         (member) = (uint32_t)bitset_next(set, (member) + 1, end))

static inline size_t bitset_count(const Bitset *set, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < bitset_words(size); i++)
        count += (size_t)__builtin_popcountll(set[i]);
    return count;
}

#endif
