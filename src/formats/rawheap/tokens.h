/* Version 2's stream has one token for each word: four bytes for an address, whose low three bits are clear,
 * or one byte for anything else. Nothing says where an object's tokens start, so all must be counted. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_TOKENS_H
#define HEAPTUI_FORMATS_RAWHEAP_TOKENS_H

#include "base/bytes.h"

static inline size_t token_length(uint8_t first_byte)
{
    return 1 + 3 * (size_t)((first_byte & 7) == 0);
}

/* The eight bytes from `at` on, with zeros for those past the end. */
static inline uint64_t token_bytes(Bytes stream, uint64_t at)
{
    if (G_LIKELY(bytes_has(stream, at, 8)))
        return bytes_le64(stream, at);
    return at < stream.size ? bytes_le64(stream, stream.size - 8) >> 8 * (at + 8 - stream.size) : 0;
}

enum { TOKEN_WINDOW = 2048 };

/* Skips through a stream. It finds all the tokens of a window at once, which takes no branches. */
typedef struct {
    Bytes stream;
    uint64_t window;     /* where it starts */
    size_t count, index; /* of its tokens, and of the current one */
    size_t overhang;     /* bytes of its last token that lie in the next window */
    uint16_t starts[TOKEN_WINDOW + 8];
} TokenCursor;

void token_cursor_start(TokenCursor *cursor, Bytes stream, uint64_t at);

/* Moves on to the window that holds the current token. False if that lies past the end. */
bool token_cursor_refill(TokenCursor *cursor);

/* Where the token starts that is `count` further on. More than the stream's size if there are too few. */
static inline uint64_t token_cursor_skip(TokenCursor *cursor, uint64_t count)
{
    cursor->index += count;
    if (G_UNLIKELY(cursor->index >= cursor->count) && !token_cursor_refill(cursor))
        return UINT64_MAX;
    return cursor->window + cursor->starts[cursor->index];
}

#endif
