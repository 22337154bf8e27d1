#include "base/draft.h"

#include "base/fatal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_TEMPLATE ".heaptui-draft-XXXXXX"
enum { RANDOM_LETTERS = 6, LARGE_WRITE = 128 << 10 };

/* A live draft holds a flock, which tells it from one left by SIGKILL. Until it has the lock it looks
 * abandoned, so another process may remove it; then a new one is made. */
static int create_locked(char *hidden_path)
{
    for (;;) {
        memset(hidden_path + strlen(hidden_path) - RANDOM_LETTERS, 'X', RANDOM_LETTERS);
        int descriptor = g_mkstemp_full(hidden_path, O_RDWR | O_CLOEXEC, 0600);
        struct stat status;
        if (descriptor < 0 || flock(descriptor, LOCK_EX) != 0 || fstat(descriptor, &status) != 0 ||
            status.st_nlink > 0)
            return descriptor;
        close(descriptor);
    }
}

void draft_remove_if_abandoned(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (strlen(name) != strlen(NAME_TEMPLATE) ||
        strncmp(name, NAME_TEMPLATE, strlen(NAME_TEMPLATE) - RANDOM_LETTERS) != 0)
        return;
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        unlink(path);
    close(descriptor);
}

Draft *draft_new(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *hidden_path = g_build_filename(folder, NAME_TEMPLATE, NULL);
    fatal_track_file(hidden_path);
    int descriptor = create_locked(hidden_path);
    if (descriptor < 0) {
        fatal_forget_file(hidden_path);
        failure_errno(error, path);
        return NULL;
    }
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){g_strdup(path), g_steal_pointer(&hidden_path), descriptor, false};
    return draft;
}

bool draft_write(Draft *draft, const void *data, size_t size, GError **error)
{
    /* Claiming the room in one step spares a third of the time of writing. It may well fail. */
    if (size >= LARGE_WRITE)
        fallocate(draft->descriptor, FALLOC_FL_KEEP_SIZE, lseek(draft->descriptor, 0, SEEK_CUR), (off_t)size);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(draft->descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return failure_errno(error, draft->path);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool draft_write_at(Draft *draft, const void *data, size_t size, uint64_t offset, GError **error)
{
    if (lseek(draft->descriptor, (off_t)offset, SEEK_SET) < 0)
        return failure_errno(error, draft->path);
    return draft_write(draft, data, size, error);
}

void draft_set_path(Draft *draft, const char *path)
{
    g_free(draft->path);
    draft->path = g_strdup(path);
}

bool draft_publish(Draft *draft, bool replace, GError **error)
{
    if (replace ? rename(draft->hidden_path, draft->path) != 0
                : link(draft->hidden_path, draft->path) != 0 || unlink(draft->hidden_path) != 0)
        return failure_errno(error, draft->path);
    draft->published = true;
    return true;
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    if (!draft->published)
        unlink(draft->hidden_path);
    fatal_forget_file(draft->hidden_path);
    close(draft->descriptor);
    g_free(draft->hidden_path);
    g_free(draft->path);
    g_free(draft);
}

bool draft_save(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(Draft) draft = draft_new(path, error);
    return draft && draft_write(draft, data, size, error) && draft_publish(draft, true, error);
}
