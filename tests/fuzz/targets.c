#include "fuzz/targets.h"

#include "formats/formats.h"
#include "fuzz/harness.h"
#include "fuzz/wrap.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <xxhash.h>

enum { MOST_SECONDS = 20, MOST_DUMPS = 3 };

static const Target targets[] = {
    {"rawheap", .reader = &rawheap_reader},
    {"static-rawheap", .reader = &rawheap_static_reader},
    {"ark-json", .reader = &ark_json_reader},
    {"v8", .reader = &v8_reader},
    {"hprof", .reader = &hprof_reader},
    {"perfetto", .reader = &perfetto_reader},
    {"dart", .reader = &dart_reader},
    {"index", fuzz_index},
    {"filter", fuzz_filter},
    {"command", fuzz_command},
    {"config", fuzz_config},
    {"symbols", fuzz_symbols},
    {"mapping", fuzz_mapping},
    {"leak-list", fuzz_leak_list},
};

/* Reading the built-in metadata again for each input would take most of a run's time. */
WRAP(json_t *, release_metadata, size_t release)
{
    static json_t *known[32];
    g_assert(release < G_N_ELEMENTS(known));
    if (!known[release])
        known[release] = REAL(release_metadata)(release);
    return json_incref(known[release]);
}

static void abort_on(int number)
{
    (void)number;
    abort();
}

const Target *target_prepare(const char *name, bool thorough)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    /* libFuzzer keeps the input of a run that aborts, but not of one that GLib ends with a trap. */
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = abort_on}, NULL);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = abort_on}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_strcmp0(targets[i].name, name) == 0) {
            harness_prepare(thorough);
            return &targets[i];
        }
    }
    fputs("The targets are:", stderr);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        fprintf(stderr, " %s", targets[i].name);
    fputs("\n", stderr);
    exit(2);
}

static void fuzz_dump(const Reader *reader, Bytes input)
{
    if (formats_recognise(input) != reader)
        return;
    const char *path = memory_file(input);
    for (unsigned dump = 0, dumps = 1; dump < MIN(dumps, MOST_DUMPS); dump++) {
        g_autoptr(Session) session = harness_session();
        if (!harness_open(session, path, dump, NULL))
            return;
        dumps = (unsigned)session->state->heap->dump_count;
        harness_tour(session);
    }
}

void target_run(const Target *target, Bytes input)
{
    /* Unlike libFuzzer's own limit, this one does not run out just because the machine is busy. */
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
    harness_choose(XXH3_64bits(input.data, input.size));
    if (target->reader)
        fuzz_dump(target->reader, input);
    else
        target->run(input);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}
