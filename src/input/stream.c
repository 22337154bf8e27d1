#include "input/stream.h"

#include <poll.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100 };

Stream stream_of(Supply *supply, Stream *outer, struct archive *archive, uint64_t claimed_size)
{
    return (Stream){.supply = supply,
                    .outer = outer,
                    .archive = archive,
                    .claimed_size = claimed_size,
                    .lent = g_byte_array_new(),
                    .ahead = g_byte_array_new()};
}

void stream_clear(Stream *stream)
{
    g_byte_array_unref(stream->lent);
    g_byte_array_unref(stream->ahead);
}

static Bytes read_file(Supply *supply)
{
    while (task_check(supply->task, &supply->error)) {
        if (poll(&(struct pollfd){supply->descriptor, POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t size = read(supply->descriptor, supply->buffer, sizeof supply->buffer);
        if (size >= 0) {
            supply->read += (size_t)size;
            task_advance(supply->task, (size_t)size);
            return (Bytes){supply->buffer, (size_t)size};
        }
        if (errno != EINTR && errno != EAGAIN) {
            failure_errno(&supply->error, "cannot be read");
            break;
        }
    }
    return (Bytes){0};
}

/* An archive that fails for want of input was cut short, and what came before stands. */
void stream_note_failure(const Stream *stream, struct archive *archive)
{
    Supply *supply = stream->supply;
    const char *cause = archive_error_string(archive);
    if (supply->error)
        return;
    if (stream->ran_dry) {
        supply->cut_short |= !stream->outer;
        return;
    }
    supply->local = true;
    if (archive_read_has_encrypted_entries(archive) > 0)
        error_set(&supply->error, "is encrypted; unpack it with its password first");
    else
        error_set(&supply->error, "cannot be unpacked: %.*s", cause ? (int)strcspn(cause, "\n") : G_MAXINT,
                  cause ? cause : "it is corrupt");
}

static Bytes read_member(Stream *stream)
{
    static const uint8_t zeros[4096];
    while (!stream->block.size && stream->offset >= stream->block_offset && !stream->at_end) {
        const void *data = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        int status = archive_read_data_block(stream->archive, &data, &size, &offset);
        stream->at_end = status != ARCHIVE_OK;
        stream->cut_short = status < ARCHIVE_OK;
        if (stream->cut_short) {
            stream_note_failure(stream->outer, stream->archive);
            break;
        }
        stream->block = (Bytes){data, stream->at_end ? 0 : size};
        stream->block_offset = (uint64_t)MAX(offset, 0);
    }
    Bytes bytes = stream->block;
    if (stream->offset < stream->block_offset)
        bytes = (Bytes){zeros, MIN(sizeof zeros, stream->block_offset - stream->offset)};
    else
        stream->block.size = 0;
    stream->offset += bytes.size;
    return bytes;
}

static bool is_stopped(Supply *supply)
{
    return supply->error || !task_check(supply->task, &supply->error);
}

static Bytes read_further(Stream *stream)
{
    if (is_stopped(stream->supply))
        return (Bytes){0};
    return stream->archive ? read_member(stream) : read_file(stream->supply);
}

Bytes stream_read(Stream *stream)
{
    GByteArray *ahead = stream->ahead;
    if (!ahead->len || is_stopped(stream->supply))
        return read_further(stream);
    stream->ahead = g_byte_array_set_size(stream->lent, 0);
    stream->lent = ahead;
    return (Bytes){ahead->data, ahead->len};
}

Bytes stream_peek(Stream *stream, size_t size)
{
    for (Bytes bytes; stream->ahead->len < size && (bytes = read_further(stream)).size;)
        g_byte_array_append(stream->ahead, bytes.data, (guint)bytes.size);
    return (Bytes){stream->ahead->data, stream->ahead->len};
}

static uint64_t lent_start(const Stream *stream)
{
    return stream->lent_end - stream->lent->len;
}

Bytes stream_look_back(const Stream *stream, uint64_t position)
{
    if (position < lent_start(stream))
        return (Bytes){0};
    return bytes_slice((Bytes){stream->lent->data, stream->lent->len}, position - lent_start(stream),
                       READ_SIZE);
}

Bytes stream_look_ahead(Stream *stream, uint64_t position)
{
    if (position < stream->lent_end)
        return stream_look_back(stream, position);
    uint64_t at = position - stream->lent_end;
    return bytes_slice(stream_peek(stream, at + 1), at, READ_SIZE);
}

static la_ssize_t feed_archive(G_GNUC_UNUSED struct archive *archive, void *context, const void **data)
{
    Stream *stream = context;
    stream_peek(stream, 1); /* makes a copy, which outlasts reading ahead */
    Bytes bytes = stream_read(stream);
    stream->lent_end += bytes.size;
    stream->ran_dry |= bytes.size == 0;
    for (size_t i = bytes.size - MIN(bytes.size, GZIP_TRAILER); i < bytes.size; i++) {
        memmove(stream->last, stream->last + 1, GZIP_TRAILER - 1);
        stream->last[GZIP_TRAILER - 1] = bytes.data[i];
    }
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static la_int64_t seek_file(G_GNUC_UNUSED struct archive *archive, void *context, la_int64_t offset,
                            int whence)
{
    Stream *stream = context;
    if (whence == SEEK_CUR)
        offset -= stream->ahead->len;
    off_t position = lseek(stream->supply->descriptor, offset, whence);
    if (position < 0)
        return ARCHIVE_FATAL;
    g_byte_array_set_size(stream->lent, 0);
    g_byte_array_set_size(stream->ahead, 0);
    stream->lent_end = (uint64_t)position;
    stream->ran_dry = false;
    return position;
}

/* Only the filters and formats named here: some others would run outside programs. */
struct archive *stream_open_archive(Stream *stream)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_raw(archive);
    if (stream_is_seekable(stream))
        archive_read_set_seek_callback(archive, seek_file);
    if (archive_read_open(archive, stream, NULL, feed_archive, NULL) == ARCHIVE_OK)
        return archive;
    stream_note_failure(stream, archive);
    archive_read_free(archive);
    return NULL;
}
