#include "heap/store.h"

#include "base/draft.h"
#include "base/fatal.h"
#include "base/mapping.h"
#include "base/pages.h"
#include "base/worker.h"
#include "heap/cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_COLUMNS = 72, NAME_SIZE = 32, BLOCK = 1 << 20 };

/* The coarsest step in which a file system keeps time. */
enum { TICK_SECONDS = 2 };

static const char magic[8] = "heaptui";

typedef struct {
    char name[NAME_SIZE];
    uint64_t offset, size, checksum;
} Entry;

/* The file's first page. Being native-endian, it fails its checksums on any other kind of machine. */
typedef struct {
    char magic[8];
    uint64_t key_checksum, count;
    Entry entries[MOST_COLUMNS];
} Header;

typedef struct {
    Entry *entry;
    const void *data;
} Column;

struct Store {
    Header header;
    Column columns[MOST_COLUMNS];
    char *folder, *key;
    Mapping *mapping; /* of a store that was opened; else the columns own their pages */
    struct stat file; /* that holds the columns; zero if none does */

    Draft *draft;
    Worker *writer;
    uint64_t file_size;
    size_t flushed;    /* columns */
    bool write_failed; /* the writer's, until it is done */
};

static uint64_t whole_pages(uint64_t size)
{
    return (size + pages_page_size() - 1) / pages_page_size() * pages_page_size();
}

static uint64_t key_checksum(const char *key)
{
    return XXH3_64bits(key, strlen(key));
}

/* Checksums a column and, given a draft, writes each block while it is still in the processor's cache. */
static bool pass_over(const Column *column, Draft *draft, uint64_t *checksum)
{
    const Entry *entry = column->entry;
    *checksum = XXH3_64bits(entry, offsetof(Entry, checksum));
    for (uint64_t at = 0; at < entry->size; at += BLOCK) {
        const uint8_t *block = (const uint8_t *)column->data + at;
        size_t size = MIN(BLOCK, entry->size - at);
        *checksum = XXH3_64bits_withSeed(block, size, *checksum);
        if (draft && !draft_write_at(draft, block, size, entry->offset + at, NULL))
            return false;
    }
    return true;
}

/* A seal says that this very file passed its checksums since the machine started. A write changes the file's
 * times, and a crash the boot id, so a sealed file needs no reading to be trusted. NULL where that fails: for
 * a file written so lately that another write could leave its times as they are, or with no boot id. */
static char *seal_text(const struct stat *status)
{
    g_autofree char *boot = NULL;
    if (status->st_mtime > time(NULL) - TICK_SECONDS ||
        !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
        return NULL;
    GString *text = g_string_new(boot);
    mapping_append_identity(text, status);
    return g_string_free(text, false);
}

static void seal(const Store *store, const struct stat *status)
{
    g_autofree char *path = cache_path(store->folder, store->key, CACHE_SEAL), *text = seal_text(status);
    if (text)
        draft_save(path, text, strlen(text), NULL);
}

static bool is_sealed(const Store *store)
{
    g_autofree char *path = cache_path(store->folder, store->key, CACHE_SEAL), *found = NULL;
    g_autofree char *text = seal_text(&store->mapping->status);
    return text && g_file_get_contents(path, &found, NULL, NULL) && g_str_equal(found, text);
}

static bool read_header(Store *store)
{
    Bytes file = store->mapping->bytes;
    Header *header = &store->header;
    if (file.size < sizeof *header)
        return false;
    memcpy(header, file.data, sizeof *header);
    if (memcmp(header->magic, magic, sizeof magic) != 0 || header->key_checksum != key_checksum(store->key) ||
        header->count > MOST_COLUMNS)
        return false;
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        Entry *entry = &header->entries[i];
        bool named = entry->name[0] != '\0';
        if (named != (i < header->count) || entry->name[NAME_SIZE - 1] || entry->offset % 8 ||
            !bytes_has(file, entry->offset, entry->size))
            return false;
        store->columns[i] = (Column){entry, file.data + entry->offset};
    }
    return true;
}

static bool verify(const Store *store)
{
    for (size_t i = 0; i < store->header.count; i++) {
        uint64_t checksum;
        if (!pass_over(&store->columns[i], NULL, &checksum) || checksum != store->header.entries[i].checksum)
            return false;
    }
    seal(store, &store->mapping->status);
    return true;
}

static Store *allocate(const char *folder, const char *key)
{
    Store *store = g_new0(Store, 1);
    store->folder = g_strdup(folder);
    store->key = g_strdup(key);
    return store;
}

Store *store_open(const char *folder, const char *key)
{
    if (!folder)
        return NULL;
    g_autofree char *path = cache_path(folder, key, CACHE_INDEX);
    g_autoptr(Store) store = allocate(folder, key);
    store->mapping = mapping_open(path, NULL);
    if (!store->mapping || !read_header(store) || !(is_sealed(store) || verify(store)))
        return NULL;
    cache_touch(path);
    store->file = store->mapping->status;
    return g_steal_pointer(&store);
}

static void write_column(void *item, void *context)
{
    Store *store = context;
    Column *column = item;
    store->write_failed = store->write_failed || !pass_over(column, store->draft, &column->entry->checksum);
}

Store *store_new(const char *folder, const char *key)
{
    Store *store = allocate(folder, key);
    g_autofree char *path = folder ? cache_path(folder, key, CACHE_INDEX) : NULL;
    store->draft = path ? draft_new(path, NULL) : NULL;
    if (store->draft)
        store->writer = worker_new(write_column, store);
    store->file_size = whole_pages(sizeof(Header));
    return store;
}

const void *store_put(Store *store, const char *name, void *pages, size_t size)
{
    g_assert(!store->mapping && store->header.count < MOST_COLUMNS && strlen(name) < NAME_SIZE);
    Entry *entry = &store->header.entries[store->header.count];
    Column *column = &store->columns[store->header.count++];
    g_strlcpy(entry->name, name, NAME_SIZE);
    entry->offset = store->file_size;
    entry->size = size;
    store->file_size += whole_pages(size);
    *column = (Column){entry, pages};
    if (store->writer)
        worker_push(store->writer, column);
    return pages;
}

const void *store_put_copy(Store *store, const char *name, const void *data, size_t size)
{
    void *pages = pages_alloc(size, 1);
    if (size)
        memcpy(pages, data, size);
    return store_put(store, name, pages, size);
}

static const Column *find_column(const Store *store, const char *name)
{
    for (size_t i = 0; i < store->header.count; i++)
        if (g_str_equal(store->header.entries[i].name, name))
            return &store->columns[i];
    return NULL;
}

Bytes store_get(const Store *store, const char *name)
{
    const Column *column = find_column(store, name);
    return column ? (Bytes){column->data, column->entry->size} : (Bytes){NULL, 0};
}

const void *store_items(const Store *store, const char *name, size_t item_size, size_t *count)
{
    Bytes column = store_get(store, name);
    *count = column.size / item_size;
    return column.data;
}

const void *store_exactly(const Store *store, const char *name, size_t item_size, size_t count)
{
    Bytes column = store_get(store, name);
    return column.size == count * item_size ? column.data : NULL;
}

/* The file is dated back, so that it can be sealed at once. */
static bool publish(Store *store)
{
    memcpy(store->header.magic, magic, sizeof magic);
    store->header.key_checksum = key_checksum(store->key);
    if (store->write_failed || !draft_write_at(store->draft, &store->header, sizeof(Header), 0, NULL) ||
        ftruncate(store->draft->descriptor, (off_t)store->file_size) != 0)
        return false;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) - TICK_SECONDS}};
    futimens(store->draft->descriptor, times);
    return draft_publish(store->draft, true, NULL);
}

/* A fixed mapping that fails may have removed what lay there, so there is no going on. */
static void lay_file_over(const void *pages, const Entry *entry, int access, int descriptor)
{
    if (mmap((void *)pages, whole_pages(entry->size), access, MAP_PRIVATE | MAP_FIXED, descriptor,
             (off_t)entry->offset) == MAP_FAILED)
        fatal(errno == ENOMEM ? "out of memory" : "the index cannot be mapped; try --no-cache");
}

void store_flush(Store *store)
{
    if (!store->writer)
        return;
    worker_wait(store->writer, 0);
    for (; store->flushed < store->header.count && !store->write_failed; store->flushed++) {
        const Column *column = &store->columns[store->flushed];
        if (column->entry->size < PAGES_MAPPED_FROM)
            continue;
        lay_file_over(column->data, column->entry, PROT_READ, store->draft->descriptor);
        pages_trim((void *)column->data, whole_pages(column->entry->size));
    }
}

void store_finish(Store *store)
{
    if (!store->writer)
        return;
    store_flush(store);
    g_clear_pointer(&store->writer, worker_free);
    if (publish(store) && fstat(store->draft->descriptor, &store->file) == 0) {
        seal(store, &store->file);
        cache_touch(store->draft->path);
    }
    g_clear_pointer(&store->draft, draft_free);
}

/* Fails if the store has no file, or the cache has since dropped or replaced it. */
static bool map_for_writing(const Store *store, const Entry *entry, void *pages)
{
    if (!store->file.st_size)
        return false;
    g_autofree char *path = cache_path(store->folder, store->key, CACHE_INDEX);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool same = fstat(descriptor, &status) == 0 && status.st_dev == store->file.st_dev &&
                status.st_ino == store->file.st_ino;
    if (same)
        lay_file_over(pages, entry, PROT_READ | PROT_WRITE, descriptor);
    close(descriptor);
    return same;
}

void *store_copy(const Store *store, const char *name)
{
    const Column *column = find_column(store, name);
    g_assert(column);
    size_t size = column->entry->size;
    void *copy = pages_alloc(size, 1);
    return size >= BLOCK && map_for_writing(store, column->entry, copy) ? copy
                                                                        : memcpy(copy, column->data, size);
}

void store_free(Store *store)
{
    if (!store)
        return;
    worker_free(store->writer);
    for (size_t i = 0; !store->mapping && i < store->header.count; i++)
        pages_free((void *)store->columns[i].data);
    draft_free(store->draft);
    mapping_free(store->mapping);
    g_free(store->folder);
    g_free(store->key);
    g_free(store);
}
