#include "formats/rawheap/tokens.h"

#include <pthread.h>

/* The tokens that start in eight bytes. */
typedef struct {
    uint16_t starts[8];
    uint8_t count, overhang;
} Step;

/* By the overhang from the bytes before, and by which of the eight would start an address. */
static Step steps[4][256];

static void fill_steps(void)
{
    for (size_t overhang = 0; overhang < 4; overhang++)
        for (size_t addresses = 0; addresses < 256; addresses++) {
            Step *step = &steps[overhang][addresses];
            size_t at = overhang;
            for (; at < 8; at += addresses >> at & 1 ? 4 : 1)
                step->starts[step->count++] = (uint16_t)at;
            step->overhang = (uint8_t)(at - 8);
        }
}

/* Of eight bytes, one bit for each that would start an address. */
static size_t address_bits(uint64_t bytes)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t ones = ~((bytes & each * 7) + each * 7) >> 3 & each;
    return ones * UINT64_C(0x0102040810204080) >> 56;
}

static void read_window(TokenCursor *cursor)
{
    Bytes stream = cursor->stream;
    uint64_t window = cursor->window;
    size_t count = 0, overhang = cursor->overhang;
    for (uint64_t at = 0; at < TOKEN_WINDOW; at += 8) {
        const Step *step = &steps[overhang][address_bits(token_bytes(stream, window + at))];
        uint16_t starts[8];
        for (size_t i = 0; i < 8; i++)
            starts[i] = (uint16_t)(step->starts[i] + at);
        memcpy(cursor->starts + count, starts, sizeof starts);
        count += step->count;
        overhang = step->overhang;
    }
    cursor->count = count;
    cursor->overhang = overhang;
}

void token_cursor_start(TokenCursor *cursor, Bytes stream, uint64_t at)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_steps);
    *cursor = (TokenCursor){.stream = stream, .window = at};
    read_window(cursor);
}

bool token_cursor_refill(TokenCursor *cursor)
{
    while (cursor->index >= cursor->count) {
        if (cursor->window + TOKEN_WINDOW > cursor->stream.size)
            return false;
        cursor->index -= cursor->count;
        cursor->window += TOKEN_WINDOW;
        read_window(cursor);
    }
    return true;
}
