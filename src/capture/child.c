#include "capture/child.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 16 << 20, LONGEST_NAP_US = 20000 };

/* Runs between fork and exec. A session of its own has no terminal, and can be killed as a whole. */
static void detach(void *parent)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(const pid_t *)parent)
        _exit(1);
    /* A server that it starts has to hear the signals that our thread may block. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* adb replaces the private file that it is told to write with a new one. */
    umask(077);
}

static size_t output_size(int output)
{
    struct stat status;
    return fstat(output, &status) == 0 ? (size_t)status.st_size : 0;
}

static char *read_output(int output)
{
    size_t size = MIN(output_size(output), MOST_OUTPUT), kept = 0;
    char *text = g_malloc(size + 1);
    ssize_t length = pread(output, text, size, 0);
    for (ssize_t i = 0; i < length; i++)
        if (text[i] != '\r' && text[i] != '\0')
            text[kept++] = text[i];
    text[kept] = '\0';
    return text;
}

static bool await_exit(pid_t child, const char *program, int output, Patience patience, const Task *task,
                       GError **error)
{
    gint64 deadline = seconds_from_now(patience.seconds);
    for (gulong nap = 500; waitpid(child, NULL, WNOHANG) == 0; nap = MIN(nap + 500, LONGEST_NAP_US)) {
        if (!task_check(task, error))
            return false;
        if (has_passed(deadline))
            return failure(error,
                           "no answer from %s in %u s: reconnect and unlock the device, or allow longer with "
                           "--timeout",
                           program, patience.seconds);
        if (output_size(output) > MOST_OUTPUT)
            return failure(error, "%s prints without end: restart its server and try again", program);
        if (patience.progressed && patience.progressed(patience.context))
            deadline = seconds_from_now(patience.seconds);
        g_usleep(nap);
    }
    return true;
}

char *child_run(const char *const *arguments, Patience patience, const Task *task, GError **error)
{
    if (!task_check(task, error))
        return NULL;
    /* Not a pipe: hdc and adb may start a server, which inherits their output and never closes it. */
    int output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0) {
        failure_errno(error, arguments[0]);
        return NULL;
    }
    char *text = NULL;
    pid_t parent = getpid(), child;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    if (g_spawn_async_with_fds(NULL, (char **)arguments, NULL, flags, detach, &parent, &child, -1, output,
                               output, error)) {
        if (await_exit(child, arguments[0], output, patience, task, error)) {
            text = read_output(output);
        } else {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
        }
    }
    close(output);
    return text;
}
