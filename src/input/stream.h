/* The bytes of a file or a pipe, or of the current member of an archive that reads another stream. */
#ifndef HEAPTUI_INPUT_STREAM_H
#define HEAPTUI_INPUT_STREAM_H

#include "base/bytes.h"
#include "base/task.h"

#include <archive.h>

enum { READ_SIZE = 128 << 10, GZIP_TRAILER = 8 };

/* What all the streams of one file share. */
typedef struct {
    int descriptor;
    bool seekable;
    Task *task;
    uint64_t read;
    bool cut_short; /* the file's own archive ends early */
    GError *error;  /* once set, every stream ends */
    bool local;     /* the error is of one archive or member, so those around it can go on */
    uint8_t buffer[READ_SIZE];
} Supply;

typedef struct Stream {
    Supply *supply;
    struct Stream *outer;    /* what the archive reads; NULL for the file */
    struct archive *archive; /* likewise */
    uint64_t claimed_size;   /* 0 if nothing says */
    bool cut_short;
    uint8_t last[GZIP_TRAILER]; /* the last bytes that an archive got of it */

    /* The stream's own. */
    GByteArray *lent, *ahead; /* what an archive got last, and what was read ahead of that */
    uint64_t lent_end;
    Bytes block; /* waits behind a hole of a sparse member */
    uint64_t offset, block_offset;
    bool at_end;
    bool ran_dry; /* an archive asked for more than there is */
} Stream;

/* A stream of the archive's current member; with no archive, of the file. */
Stream stream_of(Supply *supply, Stream *outer, struct archive *archive, uint64_t claimed_size);
void stream_clear(Stream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stream, stream_clear)

static inline bool stream_is_seekable(const Stream *stream)
{
    return !stream->outer && stream->supply->seekable;
}

/* The next bytes, valid until the next call; none at the end. */
Bytes stream_read(Stream *stream);

/* At least that many of the next bytes, unless the stream ends before. They are still to be read. */
Bytes stream_peek(Stream *stream, size_t size);

/* The stream as an archive or a compressed file; NULL after a failure. */
struct archive *stream_open_archive(Stream *stream);

/* Records why the archive that reads this stream failed. */
void stream_note_failure(const Stream *stream, struct archive *archive);

/* For a stream that an archive reads, and without disturbing it: some bytes from a position on. Looking back
 * finds only what the archive got last. Looking ahead reads as far as it must, and keeps all of that. */
Bytes stream_look_back(const Stream *stream, uint64_t position);
Bytes stream_look_ahead(Stream *stream, uint64_t position);

#endif
