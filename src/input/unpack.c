#include "input/unpack.h"

#include "base/mapping.h"
#include "base/text.h"
#include "formats/formats.h"
#include "input/forecast.h"
#include "input/spool.h"

#include <archive_entry.h>
#include <locale.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

/* Content that is no dump must often be unpacked to get past it. A file is a bomb once that has cost more
 * than the allowance, and more for each byte read than logs and programs ever do. Lists and opaque dumps are
 * held to the same. */
enum { WASTE_ALLOWANCE = 48 << 20, WASTE_RATIO = 100, WASTE_FOR_MEMBER = 512 };

typedef struct {
    Unpacking *result;
    Supply supply;
    uint64_t kept, wasted;
} Walk;

/* The file itself, or a member of an archive. */
typedef struct {
    Stream *stream;
    const char *name;
    unsigned nesting;
    Forecast *forecast; /* of its archive; NULL for the file */
    bool skippable;     /* its archive can get past it without unpacking it */
    bool opaque;        /* it has holes or is compressed twice over, so no rate foretells its size */
} Content;

static void waste(Walk *walk, uint64_t bytes)
{
    Supply *supply = &walk->supply;
    walk->wasted += bytes;
    if (!supply->error && walk->wasted > WASTE_ALLOWANCE + supply->read * WASTE_RATIO)
        error_set(
            &supply->error,
            "looks like a decompression bomb: %s of it unpack to over %s; if it is none, unpack it yourself",
            figure_size(supply->read).text, figure_size(walk->wasted).text);
}

static bool is_raw(struct archive *archive)
{
    return archive_format(archive) == ARCHIVE_FORMAT_RAW;
}

static int compressions(struct archive *archive)
{
    return archive_filter_count(archive) - 1;
}

/* libarchive ignores gzip's checksums. The trailer gives that of the last member, and its size modulo 4 GiB.
 */
static bool gzip_checksum_fails(const Stream *stream, const char *path)
{
    if (!stream->archive || stream->cut_short || !is_raw(stream->archive) ||
        compressions(stream->archive) != 1 || archive_filter_code(stream->archive, 0) != ARCHIVE_FILTER_GZIP)
        return false;
    Bytes trailer = {stream->outer->last, GZIP_TRAILER};
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    for (uint64_t size = bytes_le32(trailer, 4); file && size <= file->bytes.size; size += UINT64_C(1) << 32)
        if (crc32_z(0, file->bytes.data + file->bytes.size - size, size) == bytes_le32(trailer, 0))
            return false;
    return true;
}

static SizeLimit limit_on_file(const Walk *walk)
{
    return (SizeLimit){walk->result->most_bytes, "for one file"};
}

static bool allow_size(uint64_t size, SizeLimit limit, GError **error)
{
    return size <= limit.bytes || failure(error, "unpacks to more than the limit of %s %s",
                                          figure_size(limit.bytes).text, limit.scope);
}

/* Refuses what the content's start or its archive shows to be past a limit. Sets the limit on its own size.
 */
static bool admit(Walk *walk, Content *content, SizeLimit *limit)
{
    Supply *supply = &walk->supply;
    Bytes start = stream_peek(content->stream, FORMATS_START_SIZE);
    uint64_t size = content->stream->claimed_size;
    if (supply->error)
        return false;
    if (walk->result->items->len == UNPACK_MOST_ITEMS)
        return failure(&supply->error,
                       "holds more than %d dumps and leak lists; unpack it yourself to open it",
                       UNPACK_MOST_ITEMS);
    if (!formats_admit(start, limit, &supply->error) || !allow_size(size, *limit, &supply->error)) {
        supply->local = content->skippable;
        return false;
    }
    return allow_size(walk->kept + size, limit_on_file(walk), &supply->error);
}

static bool allow_more(Walk *walk, const Content *content, SizeLimit own, uint64_t size, size_t more)
{
    GError **error = &walk->supply.error;
    SizeLimit limit = limit_on_file(walk);
    if (!allow_size(size, own, error) || !allow_size(walk->kept, limit, error))
        return false;
    if (!content->forecast)
        return true;
    /* In an archive, a forecast takes in the members that follow. */
    uint64_t room = limit.bytes - walk->kept;
    if (is_raw(content->stream->archive) && own.bytes - size < room) {
        limit = own;
        room = own.bytes - size;
    }
    if (forecast_exceeds(content->forecast, content->stream, more, room) && !*error)
        error_set(
            error,
            "is on course to unpack to more than the limit of %s %s; if it is smaller, unpack it yourself",
            figure_size(limit.bytes).text, limit.scope);
    return !*error;
}

static void keep(Walk *walk, Content *content, ItemKind kind)
{
    Stream *stream = content->stream;
    GError **error = &walk->supply.error;
    SizeLimit limit = limit_on_file(walk);
    if (!admit(walk, content, &limit))
        return;
    g_autoptr(Spool) spool = spool_new(walk->result->cache, error);
    uint64_t size = 0;
    for (Bytes bytes; (bytes = stream_read(stream)).size && spool_write(spool, bytes, error);) {
        size += bytes.size;
        walk->kept += bytes.size;
        if (allow_more(walk, content, limit, size, bytes.size) && (kind == ITEM_LIST || content->opaque))
            waste(walk, bytes.size);
    }
    g_autoptr(Item) item = item_new(kind, content->name);
    item->cut_short = stream->cut_short;
    if (*error || !spool_finish(spool, item, error))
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

/* A member that is broken or too large is no reason to lose the others. */
static void pass_over(Walk *walk, const char *member)
{
    if (!walk->result->trouble)
        walk->result->trouble = g_strdup_printf("%s: %s", member, walk->supply.error->message);
    g_clear_error(&walk->supply.error);
    walk->supply.local = false;
}

static void explore(Walk *walk, Content *content);

/* `stated_size` is what a compressed file says that it holds. */
static void explore_members(Walk *walk, Content *content, struct archive *archive, uint64_t stated_size)
{
    Supply *supply = &walk->supply;
    Stream *source = content->stream;
    bool filtered = compressions(archive) > 0;
    unsigned nesting = content->nesting + (unsigned)MAX(compressions(archive), 1);
    g_auto(Forecast) forecast = {0};
    struct archive_entry *entry;
    for (int status; !supply->error && (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            stream_note_failure(source, archive);
            return;
        }
        bool raw = is_raw(archive);
        if (raw && !filtered)
            return;
        walk->result->packed = true;
        if (nesting > UNPACK_MOST_NESTING) {
            supply->local = true;
            error_set(&supply->error, "has archives nested more than %d deep", UNPACK_MOST_NESTING);
            return;
        }
        waste(walk, WASTE_FOR_MEMBER);
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        g_autofree char *path =
            raw ? g_strdup(content->name) : member_name(content->name, entry, archive_file_count(archive));
        uint64_t size = raw ? stated_size : (uint64_t)MAX(archive_entry_size(entry), 0);
        g_auto(Stream) stream = stream_of(supply, source, archive, size);
        bool skippable = !filtered && stream_is_seekable(source) && size > 0;
        bool opaque = compressions(archive) > 1 || archive_entry_sparse_count(entry) > 0;
        explore(walk, &(Content){&stream, path, nesting, &forecast, skippable, opaque});
        if (raw)
            return;
        if (supply->local && !stream.cut_short)
            pass_over(walk, path);
        /* libarchive would skip the rest too, but at a cost that nobody counts. */
        for (Bytes rest; !skippable && (rest = stream_read(&stream)).size;)
            waste(walk, rest.size);
        if (stream.cut_short)
            return;
    }
}

/* Of the compressions, only zstd states a size at its start, and that of its first frame alone. */
static uint64_t stated_size(Bytes start)
{
    uint64_t size = ZSTD_getFrameContentSize(start.data, start.size);
    return size < ZSTD_CONTENTSIZE_ERROR ? size : 0;
}

static void explore(Walk *walk, Content *content)
{
    Bytes start = stream_peek(content->stream, ITEM_START_SIZE);
    if (!start.size || walk->supply.error)
        return;
    ItemKind kind = item_recognise(start);
    if (kind != ITEM_OTHER) {
        keep(walk, content, kind);
        return;
    }
    waste(walk, start.size);
    uint64_t size = stated_size(start);
    struct archive *archive = stream_open_archive(content->stream);
    if (archive)
        explore_members(walk, content, archive, size);
    archive_read_free(archive);
}

bool unpack(int descriptor, Unpacking *unpacking, GError **error)
{
    struct stat status;
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    g_autofree Walk *walk = g_new0(Walk, 1);
    Supply *supply = &walk->supply;
    walk->result = unpacking;
    supply->descriptor = descriptor;
    supply->seekable = regular && lseek(descriptor, 0, SEEK_CUR) == 0;
    supply->task = unpacking->task;
    task_begin(unpacking->task, "Unpacking", regular ? (uint64_t)status.st_size : 0);
    g_auto(Stream) file = stream_of(supply, NULL, NULL, supply->seekable ? (uint64_t)status.st_size : 0);
    /* libarchive drops a member's name if the locale cannot spell it, and we want UTF-8 in any locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    explore(walk, &(Content){&file, ""});
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    unpacking->empty = supply->read == 0;
    unpacking->cut_short = supply->cut_short;
    if (supply->error)
        g_propagate_error(error, supply->error);
    return !supply->error;
}
