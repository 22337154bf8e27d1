#include "input/spool.h"

#include "base/draft.h"
#include "base/mapping.h"
#include "base/worker.h"
#include "heap/cache.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_SIZE = 512 << 10, BLOCKS = 4 };

typedef struct {
    size_t size;
    uint8_t data[BLOCK_SIZE];
} Block;

struct Spool {
    const char *cache; /* NULL for a temporary file */
    Draft *draft;
    Block *blocks; /* a ring: one is being filled while those before it are written */
    size_t filling;
    Worker *writer;
    XXH3_state_t *hash;
    uint64_t size;
    atomic_int failure; /* the errno of a failed write */
};

static void write_block(void *item, void *context)
{
    Block *block = item;
    Spool *spool = context;
    XXH3_128bits_update(spool->hash, block->data, block->size);
    if (!spool->failure && !draft_write(spool->draft, block->data, block->size, NULL))
        spool->failure = errno;
    block->size = 0;
}

static bool failure_to_write(const char *cache, int code, GError **error)
{
    return failure(error, "cannot be unpacked into %s: %s. Set %s to a folder with room for it",
                   cache ? cache : g_get_tmp_dir(), g_strerror(code), cache ? "XDG_CACHE_HOME" : "TMPDIR");
}

static Draft *draft_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CACHE_UNPACKED, NULL);
    return draft_new(path, NULL);
}

Spool *spool_new(const char *cache, GError **error)
{
    Draft *draft = cache ? draft_in(cache) : NULL;
    if (!draft) {
        cache = NULL;
        if (!(draft = draft_in(g_get_tmp_dir()))) {
            failure_to_write(NULL, errno, error);
            return NULL;
        }
        unlink(draft->hidden_path);
    }
    Spool *spool = g_new(Spool, 1);
    *spool =
        (Spool){.cache = cache, .draft = draft, .blocks = g_new0(Block, BLOCKS), .hash = XXH3_createState()};
    XXH3_128bits_reset(spool->hash);
    spool->writer = worker_new(write_block, spool);
    return spool;
}

bool spool_write(Spool *spool, Bytes bytes, GError **error)
{
    spool->size += bytes.size;
    while (bytes.size) {
        Block *block = &spool->blocks[spool->filling];
        size_t part = MIN(bytes.size, BLOCK_SIZE - block->size);
        memcpy(block->data + block->size, bytes.data, part);
        block->size += part;
        bytes = bytes_slice(bytes, part, bytes.size);
        if (block->size == BLOCK_SIZE) {
            worker_push(spool->writer, block);
            worker_wait(spool->writer, BLOCKS - 1);
            spool->filling = (spool->filling + 1) % BLOCKS;
        }
    }
    return !spool->failure || failure_to_write(spool->cache, spool->failure, error);
}

static bool same_content(const char *left_path, const char *right_path)
{
    g_autoptr(Mapping) left = mapping_open(left_path, NULL);
    g_autoptr(Mapping) right = mapping_open(right_path, NULL);
    return left && right && left->bytes.size == right->bytes.size &&
           memcmp(left->bytes.data, right->bytes.data, left->bytes.size) == 0;
}

bool spool_finish(Spool *spool, Item *item, GError **error)
{
    worker_push(spool->writer, &spool->blocks[spool->filling]);
    worker_wait(spool->writer, 0);
    if (spool->failure)
        return failure_to_write(spool->cache, spool->failure, error);
    Draft *draft = spool->draft;
    item->bytes = spool->size;
    if (!spool->cache) {
        item_hold(item, fcntl(draft->descriptor, F_DUPFD_CLOEXEC, 3));
        return item->descriptor >= 0 || failure_errno(error, "cannot be unpacked");
    }
    XXH128_hash_t hash = XXH3_128bits_digest(spool->hash);
    g_autofree char *key = g_strdup_printf("content %jx %jx", (uintmax_t)hash.high64, (uintmax_t)hash.low64);
    item->path = cache_path(spool->cache, key, CACHE_UNPACKED);
    draft_set_path(draft, item->path);
    if (!same_content(draft->path, draft->hidden_path) && !draft_publish(draft, true, error))
        return false;
    cache_touch(item->path);
    return true;
}

void spool_free(Spool *spool)
{
    if (!spool)
        return;
    worker_free(spool->writer);
    g_free(spool->blocks);
    XXH3_freeState(spool->hash);
    draft_free(spool->draft);
    g_free(spool);
}
