#include "support/spool.h"

#include "base/error.h"

#include <unistd.h>

enum { TAIL_WORDS = 1 << 20, WORD = sizeof(uint64_t) };

static void check(bool done)
{
    if (!done)
        g_error("temporary file: %s", g_strerror(errno));
}

Spool word_spool_new(void)
{
    g_autofree char *path = NULL;
    Spool spool = {.file = g_file_open_tmp("heaptui-spool-XXXXXX", &path, NULL),
                   .tail = g_new(uint64_t, TAIL_WORDS)};
    check(spool.file >= 0 && unlink(path) == 0);
    return spool;
}

void word_spool_clear(Spool *spool)
{
    close(spool->file);
    g_free(spool->tail);
}

/* Half of the tail stays, since it is recent words that get changed. */
static void spill(Spool *spool)
{
    ssize_t half = TAIL_WORDS / 2 * WORD;
    check(pwrite(spool->file, spool->tail, half, spool->spilled * WORD) == half);
    memcpy(spool->tail, spool->tail + TAIL_WORDS / 2, half);
    spool->spilled += TAIL_WORDS / 2;
}

void word_spool_append(Spool *spool, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (spool->count - spool->spilled == TAIL_WORDS)
            spill(spool);
        spool->tail[spool->count++ - spool->spilled] = words[i];
    }
}

uint64_t word_spool_get(const Spool *spool, uint64_t index)
{
    g_assert(index < spool->count);
    if (index >= spool->spilled)
        return spool->tail[index - spool->spilled];
    uint64_t word;
    check(pread(spool->file, &word, WORD, index * WORD) == WORD);
    return word;
}

void word_spool_set(Spool *spool, uint64_t index, uint64_t word)
{
    g_assert(index < spool->count);
    if (index >= spool->spilled)
        spool->tail[index - spool->spilled] = word;
    else
        check(pwrite(spool->file, &word, WORD, index * WORD) == WORD);
}

const uint64_t *word_spool_read(SpoolReader *reader, uint64_t index, uint64_t *count)
{
    const Spool *spool = reader->spool;
    if (index >= spool->spilled)
        return spool->tail + (index - spool->spilled);
    if (index - reader->first >= reader->count) {
        reader->first = index;
        reader->count = MIN(G_N_ELEMENTS(reader->words), spool->spilled - index);
        check(pread(spool->file, reader->words, reader->count * WORD, index * WORD) ==
              (ssize_t)reader->count * WORD);
    }
    *count = MIN(*count, reader->first + reader->count - index);
    return reader->words + (index - reader->first);
}
