#include "heap/cache.h"

#include "base/draft.h"
#include "base/sort.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HASH_DIGITS = 32 };

char *cache_folder(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "heaptui", NULL);
    struct stat status;
    if (g_mkdir_with_parents(folder, 0700) != 0 || stat(folder, &status) != 0 || status.st_uid != geteuid())
        return NULL;
    if ((status.st_mode & 077) && chmod(folder, status.st_mode & 0700) != 0)
        return NULL;
    return g_steal_pointer(&folder);
}

char *cache_path(const char *folder, const char *key, const char *suffix)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/%.*s.%s", folder, HASH_DIGITS, hash, suffix);
}

/* An entry's seal records when it was last used. Touching the entry itself would change its identity. */
static char *seal_of(const char *path)
{
    return g_strdup_printf("%.*s." CACHE_SEAL, (int)(strrchr(path, '.') - path), path);
}

void cache_touch(const char *path)
{
    g_autofree char *seal = seal_of(path);
    int descriptor = open(seal, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (descriptor >= 0) {
        futimens(descriptor, NULL);
        close(descriptor);
    }
}

static bool is_entry(const char *name)
{
    if (strspn(name, "0123456789abcdef") != HASH_DIGITS)
        return false;
    return g_str_equal(name + HASH_DIGITS, "." CACHE_INDEX) ||
           g_str_equal(name + HASH_DIGITS, "." CACHE_UNPACKED);
}

static void remove_if_abandoned(const char *draft)
{
    int descriptor = open(draft, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        unlink(draft);
    close(descriptor);
}

static void clear_entry(void *entry)
{
    g_free(((CacheEntry *)entry)->path);
}

static int compare_use(const void *left, const void *right)
{
    return ORDER(((const CacheEntry *)right)->used, ((const CacheEntry *)left)->used);
}

GArray *cache_list(const char *folder)
{
    GArray *entries = g_array_new(false, false, sizeof(CacheEntry));
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_has_prefix(name, DRAFT_PREFIX))
            remove_if_abandoned(path);
        if (!is_entry(name) || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        g_autofree char *seal = seal_of(path);
        CacheEntry entry = {.path = g_steal_pointer(&path), .bytes = (uint64_t)status.st_size};
        stat(seal, &status);
        entry.used = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_use);
    return entries;
}

uint64_t cache_trim(const char *folder, uint64_t limit)
{
    g_autoptr(GArray) entries = cache_list(folder);
    uint64_t total = 0, freed = 0;
    for (size_t i = 0; i < entries->len; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);
        total += entry->bytes;
        if ((total > limit || limit == 0) && unlink(entry->path) == 0) {
            g_autofree char *seal = seal_of(entry->path);
            unlink(seal);
            freed += entry->bytes;
        }
    }
    return freed;
}
