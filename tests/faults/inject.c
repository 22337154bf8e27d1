/* Brings about a fault at an exact point, so that tests need no luck. The linker sends the program's own
 * calls of the functions below here, and the environment says what happens:
 *
 *   FAULT_CALL   the function
 *   FAULT_AT     at which of its calls, from 1; the file `faulted` is made when that is reached
 *   FAULT_RUN    a shell command to run before that call, with the program as $PPID. Without one, that call
 *                and all later ones fail, as on a full disk or when memory has run out
 */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(char *command)
{
    pid_t child;
    if (posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ) != 0)
        abort();
    waitpid(child, NULL, 0);
}

static bool fails(const char *function, int code)
{
    static atomic_long calls;
    const char *point = getenv("FAULT_AT");
    if (!point || g_strcmp0(getenv("FAULT_CALL"), function) != 0)
        return false;
    long past = ++calls - strtol(point, NULL, 10);
    char *command = getenv("FAULT_RUN");
    if (past == 0)
        close(creat("faulted", 0600));
    if (past == 0 && command)
        run(command);
    if (past < 0 || command)
        return false;
    errno = code;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker chooses these names. */
#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters;   \
    type __wrap_##name parameters

WRAP(int, flock, (int descriptor, int operation))
{
    return fails("flock", ENOLCK) ? -1 : __real_flock(descriptor, operation);
}

WRAP(ssize_t, write, (int descriptor, const void *data, size_t size))
{
    return descriptor != STDERR_FILENO && fails("write", ENOSPC) ? -1 : __real_write(descriptor, data, size);
}

WRAP(int, ftruncate, (int descriptor, off_t size))
{
    return fails("ftruncate", ENOSPC) ? -1 : __real_ftruncate(descriptor, size);
}

WRAP(int, rename, (const char *from, const char *to))
{
    return fails("rename", ENOSPC) ? -1 : __real_rename(from, to);
}

WRAP(void *, mmap, (void *address, size_t size, int protection, int flags, int descriptor, off_t offset))
{
    return fails("mmap", ENOMEM) ? MAP_FAILED
                                 : __real_mmap(address, size, protection, flags, descriptor, offset);
}

WRAP(void *, mremap, (void *address, size_t old_size, size_t size, int flags))
{
    return fails("mremap", ENOMEM) ? MAP_FAILED : __real_mremap(address, old_size, size, flags);
}

WRAP(int, pthread_create, (pthread_t * thread, const pthread_attr_t *how, void *(*start)(void *), void *data))
{
    return fails("pthread_create", EAGAIN) ? EAGAIN : __real_pthread_create(thread, how, start, data);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
