#include "input/unpack.h"

#include "base/mapping.h"
#include "base/text.h"
#include "input/spool.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Content that is no dump must often be unpacked to get past it. A file is a bomb once that has cost more
 * than the allowance, and more for each byte read than logs and programs ever do. */
enum { WASTE_ALLOWANCE = 48 << 20, WASTE_RATIO = 100, WASTE_FOR_MEMBER = 512 };

enum { READ_SIZE = 128 << 10, POLL_MILLISECONDS = 100, GZIP_TRAILER = 8 };

typedef struct {
    Unpacking *result;
    int descriptor;
    bool seekable;
    uint64_t read, kept, wasted;
    GError *error; /* once set, every stream ends */
    bool local;    /* the error is of one archive, so those around it can go on */
    uint8_t buffer[READ_SIZE];
} Walk;

/* The bytes of the file itself, or of the current member of an archive. */
typedef struct Stream {
    Walk *walk;
    struct Stream *outer;    /* what the archive reads; NULL for the file */
    struct archive *archive; /* likewise */
    GByteArray *start;       /* read ahead to recognise it */
    bool start_pending;
    Bytes block; /* waits behind a hole of a sparse member */
    uint64_t offset, block_offset;
    uint64_t claimed_size; /* by its archive; 0 if that does not say */
    bool at_end, cut_short;
    bool ran_dry;               /* its reader asked for more than there is */
    uint8_t last[GZIP_TRAILER]; /* the last bytes that its reader got */
} Stream;

static void waste(Walk *walk, uint64_t bytes)
{
    walk->wasted += bytes;
    if (!walk->error && walk->wasted > WASTE_ALLOWANCE + walk->read * WASTE_RATIO)
        error_set(&walk->error,
                  "looks like a decompression bomb: %s of it unpack to over %s that are no heap dump",
                  figure_size(walk->read).text, figure_size(walk->wasted).text);
}

static Bytes read_file(Walk *walk)
{
    Task *task = walk->result->task;
    while (task_check(task, &walk->error)) {
        if (poll(&(struct pollfd){walk->descriptor, POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t size = read(walk->descriptor, walk->buffer, sizeof walk->buffer);
        if (size >= 0) {
            walk->read += (size_t)size;
            task_advance(task, (size_t)size);
            return (Bytes){walk->buffer, (size_t)size};
        }
        if (errno != EINTR && errno != EAGAIN) {
            failure_errno(&walk->error, "cannot be read");
            break;
        }
    }
    return (Bytes){0};
}

/* An archive that fails for want of input was cut short, and what came before stands. */
static void note_failure(Walk *walk, struct archive *archive, const Stream *source)
{
    const char *cause = archive_error_string(archive);
    if (walk->error)
        return;
    if (source->ran_dry) {
        walk->result->cut_short |= !source->outer;
        return;
    }
    walk->local = true;
    if (archive_read_has_encrypted_entries(archive) > 0)
        error_set(&walk->error, "is encrypted; unpack it with its password first");
    else
        error_set(&walk->error, "cannot be unpacked: %.*s", cause ? (int)strcspn(cause, "\n") : G_MAXINT,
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
            note_failure(stream->walk, stream->archive, stream->outer);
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

/* The next bytes, valid until the next call; none at the end. */
static Bytes stream_read(Stream *stream)
{
    Walk *walk = stream->walk;
    if (walk->error || !task_check(walk->result->task, &walk->error))
        return (Bytes){0};
    if (stream->start_pending) {
        stream->start_pending = false;
        return (Bytes){stream->start->data, stream->start->len};
    }
    return stream->archive ? read_member(stream) : read_file(walk);
}

static Bytes stream_peek(Stream *stream)
{
    for (Bytes bytes; stream->start->len < ITEM_START_SIZE && (bytes = stream_read(stream)).size;)
        g_byte_array_append(stream->start, bytes.data, (guint)bytes.size);
    stream->start_pending = true;
    return (Bytes){stream->start->data, stream->start->len};
}

static la_ssize_t feed_archive(G_GNUC_UNUSED struct archive *archive, void *context, const void **data)
{
    Stream *stream = context;
    Bytes bytes = stream_read(stream);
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
    stream->start_pending = stream->ran_dry = false;
    off_t position = lseek(stream->walk->descriptor, offset, whence);
    return position < 0 ? ARCHIVE_FATAL : position;
}

static bool is_seekable(const Stream *stream)
{
    return !stream->outer && stream->walk->seekable;
}

/* Only the filters and formats named here: some others would run outside programs. */
static struct archive *new_archive(const Stream *stream)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_raw(archive);
    if (is_seekable(stream))
        archive_read_set_seek_callback(archive, seek_file);
    return archive;
}

/* libarchive ignores gzip's checksums. The trailer gives that of the last member, and its size modulo 4 GiB.
 */
static bool gzip_checksum_fails(const Stream *stream, const char *path)
{
    if (!stream->archive || stream->cut_short || archive_format(stream->archive) != ARCHIVE_FORMAT_RAW ||
        archive_filter_count(stream->archive) != 2 ||
        archive_filter_code(stream->archive, 0) != ARCHIVE_FILTER_GZIP)
        return false;
    Bytes trailer = {stream->outer->last, GZIP_TRAILER};
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    for (uint64_t size = bytes_le32(trailer, 4); file && size <= file->bytes.size; size += UINT64_C(1) << 32)
        if (crc32_z(0, file->bytes.data + file->bytes.size - size, size) == bytes_le32(trailer, 0))
            return false;
    return true;
}

static void keep(Stream *stream, ItemKind kind, const char *name)
{
    Walk *walk = stream->walk;
    if (walk->result->items->len == UNPACK_MOST_ITEMS) {
        error_set(&walk->error, "holds more than %d dumps and leak lists; unpack it yourself to open it",
                  UNPACK_MOST_ITEMS);
        return;
    }
    g_autoptr(Spool) spool = spool_new(walk->result->cache, &walk->error);
    for (Bytes bytes; (bytes = stream_read(stream)).size;) {
        walk->kept += bytes.size;
        if (MAX(walk->kept, stream->claimed_size) > walk->result->most_bytes)
            error_set(&walk->error, "unpacks to more than the limit of %s; unpack it yourself to open it",
                      figure_size(walk->result->most_bytes).text);
        else
            spool_write(spool, bytes, &walk->error);
        waste(walk, kind == ITEM_LIST ? bytes.size : 0);
    }
    g_autoptr(Item) item = item_new(kind, name);
    item->cut_short = stream->cut_short;
    if (walk->error || !spool_finish(spool, item, &walk->error))
        return;
    if (gzip_checksum_fails(stream, item->path))
        item->note = g_strdup("The gzip checksum is wrong: the dump is damaged, or other data follows it.");
    g_ptr_array_add(walk->result->items, g_steal_pointer(&item));
}

static char *member_name(const char *outer, struct archive_entry *entry, int number)
{
    const char *name = archive_entry_pathname(entry);
    if (!name)
        return g_strdup_printf("%s%smember %d", outer, *outer ? "/" : "", number);
    while (g_str_has_prefix(name, "./"))
        name += 2;
    return g_strconcat(outer, *outer ? "/" : "", name, NULL);
}

/* A broken archive among the members is no reason to lose the others. */
static void pass_over(Walk *walk, const char *member)
{
    if (!walk->result->trouble)
        walk->result->trouble = g_strdup_printf("%s: %s", member, walk->error->message);
    g_clear_error(&walk->error);
    walk->local = false;
}

static void explore(Stream *stream, const char *name, unsigned nesting);

static void explore_members(struct archive *archive, Stream *source, const char *name, unsigned nesting)
{
    Walk *walk = source->walk;
    bool filtered = archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE;
    nesting += (unsigned)MAX(archive_filter_count(archive) - 1, 1);
    struct archive_entry *entry;
    for (int status; !walk->error && (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            note_failure(walk, archive, source);
            return;
        }
        bool raw = archive_format(archive) == ARCHIVE_FORMAT_RAW;
        if (raw && !filtered)
            return;
        walk->result->packed = true;
        if (nesting > UNPACK_MOST_NESTING) {
            walk->local = true;
            error_set(&walk->error, "has archives nested more than %d deep", UNPACK_MOST_NESTING);
            return;
        }
        waste(walk, WASTE_FOR_MEMBER);
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        g_autofree char *path = raw ? g_strdup(name) : member_name(name, entry, archive_file_count(archive));
        Stream member = {.walk = walk,
                         .outer = source,
                         .archive = archive,
                         .claimed_size = (uint64_t)MAX(archive_entry_size(entry), 0)};
        explore(&member, path, nesting);
        if (raw)
            return;
        if (walk->local && !member.cut_short)
            pass_over(walk, path);
        /* libarchive would skip the rest too, but at a cost that nobody counts. */
        if (filtered || !is_seekable(source) || archive_entry_size(entry) == 0)
            for (Bytes rest; (rest = stream_read(&member)).size;)
                waste(walk, rest.size);
        if (member.cut_short)
            return;
    }
}

static void explore(Stream *stream, const char *name, unsigned nesting)
{
    Walk *walk = stream->walk;
    stream->start = g_byte_array_new();
    Bytes start = stream_peek(stream);
    ItemKind kind = start.size && !walk->error ? item_recognise(start) : ITEM_OTHER;
    if (kind != ITEM_OTHER) {
        keep(stream, kind, name);
    } else if (start.size) {
        waste(walk, start.size);
        struct archive *archive = new_archive(stream);
        if (archive_read_open(archive, stream, NULL, feed_archive, NULL) == ARCHIVE_OK)
            explore_members(archive, stream, name, nesting);
        else
            note_failure(walk, archive, stream);
        archive_read_free(archive);
    }
    stream->start_pending = false;
    g_byte_array_unref(g_steal_pointer(&stream->start));
}

bool unpack(int descriptor, Unpacking *unpacking, GError **error)
{
    struct stat status;
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    g_autofree Walk *walk = g_new0(Walk, 1);
    walk->result = unpacking;
    walk->descriptor = descriptor;
    walk->seekable = regular && lseek(descriptor, 0, SEEK_CUR) == 0;
    task_begin(unpacking->task, "Unpacking", regular ? (uint64_t)status.st_size : 0);
    /* libarchive drops a member's name if the locale cannot spell it, and we want UTF-8 in any locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    explore(&(Stream){.walk = walk}, "", 0);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    unpacking->empty = walk->read == 0;
    if (walk->error)
        g_propagate_error(error, walk->error);
    return !walk->error;
}
