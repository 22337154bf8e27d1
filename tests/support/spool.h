/* An array of 64-bit words that grows at its end, where only that end is kept in memory. */
#ifndef HEAPTUI_TESTS_SPOOL_H
#define HEAPTUI_TESTS_SPOOL_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int file;
    uint64_t count, spilled;
    uint64_t *tail; /* the words from `spilled` on */
} Spool;

/* Any failure to use the temporary file ends the program. */
Spool word_spool_new(void);
void word_spool_clear(Spool *spool);

void word_spool_append(Spool *spool, const uint64_t *words, size_t count);
uint64_t word_spool_get(const Spool *spool, uint64_t index);
void word_spool_set(Spool *spool, uint64_t index, uint64_t word);

/* Reads a spool at ascending indexes. Start with {.spool = spool}. */
typedef struct {
    const Spool *spool;
    uint64_t first, count;
    uint64_t words[1 << 13];
} SpoolReader;

/* The words from `index` on; `count` is lowered to as many as are at hand, which is at least one. */
const uint64_t *word_spool_read(SpoolReader *reader, uint64_t index, uint64_t *count);

static inline uint64_t word_spool_read_one(SpoolReader *reader, uint64_t index)
{
    return *word_spool_read(reader, index, &(uint64_t){1});
}

#endif
