#include "heap/cache.h"

#include "base/draft.h"
#include "base/sort.h"

#include <fcntl.h>
#include <string.h>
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

static char *with_suffix(const char *path, const char *suffix)
{
    return g_strdup_printf("%.*s.%s", (int)(strrchr(path, '.') - path), path, suffix);
}

/* An entry's seal records when it was last used, since touching the entry itself would change its identity.
 * The time is given, because the kernel's own is too coarse to put two uses in order. */
void cache_touch(const char *path)
{
    g_autofree char *seal = with_suffix(path, CACHE_SEAL);
    int descriptor = open(seal, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (descriptor < 0)
        return;
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(descriptor, times);
    close(descriptor);
}

static void remove_if_orphaned(const char *seal)
{
    g_autofree char *index = with_suffix(seal, CACHE_INDEX), *unpacked = with_suffix(seal, CACHE_UNPACKED);
    if (access(index, F_OK) != 0 && access(unpacked, F_OK) != 0)
        unlink(seal);
}

/* Whether the name is one that cache_path could have made with this suffix. */
static bool is_ours(const char *name, const char *suffix)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && name[HASH_DIGITS] == '.' &&
           g_str_equal(name + HASH_DIGITS + 1, suffix);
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
        if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        draft_remove_if_abandoned(path);
        if (is_ours(name, CACHE_SEAL))
            remove_if_orphaned(path);
        if (!is_ours(name, CACHE_INDEX) && !is_ours(name, CACHE_UNPACKED))
            continue;
        g_autofree char *seal = with_suffix(path, CACHE_SEAL);
        CacheEntry entry = {.path = g_steal_pointer(&path), .bytes = (uint64_t)status.st_size};
        stat(seal, &status);
        entry.used = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_use);
    return entries;
}

uint64_t cache_trim_sparing(const char *folder, uint64_t limit, int64_t since)
{
    g_autoptr(GArray) entries = cache_list(folder);
    uint64_t total = 0, freed = 0;
    for (size_t i = 0; i < entries->len; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);
        bool never_fits = entry->bytes > limit || limit == 0;
        bool spared = entry->used >= since && g_str_has_suffix(entry->path, CACHE_UNPACKED);
        total += never_fits ? 0 : entry->bytes;
        if ((never_fits || total > limit) && !spared && unlink(entry->path) == 0) {
            g_autofree char *seal = with_suffix(entry->path, CACHE_SEAL);
            unlink(seal);
            freed += entry->bytes;
        }
    }
    return freed;
}

uint64_t cache_trim(const char *folder, uint64_t limit)
{
    return cache_trim_sparing(folder, limit, INT64_MAX);
}
