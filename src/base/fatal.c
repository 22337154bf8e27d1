#include "base/fatal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { TRACKED_FILES = 64, SIGNAL_STACK_SIZE = 64 << 10 };

static const char *_Atomic tracked[TRACKED_FILES];
static void (*_Atomic restorer)(void);
static atomic_bool ending;

/* Once one thread is ending the process, no other may make a file, or free a path that is being removed. */
static void halt_if_ending(void)
{
    while (ending)
        pause();
}

static void replace_tracked(const char *old, const char *new)
{
    for (size_t i = 0; i < TRACKED_FILES; i++) {
        const char *expected = old;
        if (atomic_compare_exchange_strong(&tracked[i], &expected, new))
            break;
    }
    halt_if_ending();
}

void fatal_track_file(const char *path)
{
    replace_tracked(NULL, path);
}

void fatal_forget_file(const char *path)
{
    replace_tracked(path, NULL);
}

void fatal_set_restorer(void (*restore)(void))
{
    restorer = restore;
}

/* Only the first thread to get here returns: several may fault on one shrunken file at once. */
static void clean_up(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (atomic_exchange(&ending, true))
        halt_if_ending();
    void (*restore)(void) = restorer;
    if (restore)
        restore();
    for (size_t i = 0; i < TRACKED_FILES; i++) {
        const char *path = tracked[i];
        if (path)
            unlink(path);
    }
}

static void say(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

void fatal(const char *message)
{
    clean_up();
    say("heaptui: ");
    say(message);
    say("\n");
    _exit(2);
}

static void on_signal(int number)
{
    if (number == SIGBUS)
        fatal("the dump or its index shrank or became unreadable while it was open");
    /* GLib allocates in order to report a failed allocation. With nothing left, it recurses or aborts. */
    if ((number == SIGSEGV || number == SIGABRT) && errno == ENOMEM)
        fatal("out of memory");
    clean_up();
    struct sigaction standard = {.sa_handler = SIG_DFL};
    sigaction(number, &standard, NULL);
    raise(number);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    (void)domain, (void)level, (void)data;
    fatal(strstr(message, "allocat") ? "out of memory" : message);
}

void fatal_prepare_thread(void)
{
    static _Thread_local char room[SIGNAL_STACK_SIZE];
    static _Thread_local bool prepared;
    stack_t old;
    /* A sanitizer brings its own. */
    if (!prepared && sigaltstack(NULL, &old) == 0 && (old.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    prepared = true;
}

void fatal_install(void)
{
    fatal_prepare_thread();
    static const int deadly[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU,
                                 SIGUSR1, SIGUSR2, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};
    for (size_t i = 0; i < G_N_ELEMENTS(deadly); i++) {
        struct sigaction action;
        /* A signal that the caller ignores, as nohup does, stays ignored. */
        if (sigaction(deadly[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(deadly[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    }
    /* A write past the file size limit then fails like one to a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
}
