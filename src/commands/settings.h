/* The options. One table serves --name on the command line, the same on a command, and `set name`. */
#ifndef HEAPTUI_COMMANDS_SETTINGS_H
#define HEAPTUI_COMMANDS_SETTINGS_H

#include "base/error.h"

#include <stdint.h>

enum { MOST_PATHS_IN_LIST = 64 };

#define UNSET UINT64_MAX

/* Strings are interned, so a copy is an assignment. */
typedef struct {
    /* Of one view. */
    const char *format, *output, *group, *by, *sort;
    uint64_t limit;
    bool raw, show_strings, bottom_up, count, paths, check;

    /* Of the session. */
    const char *leak_list, *baseline, *source_root, *metadata, *dump, *theme, *config;
    const char *source_maps[MOST_PATHS_IN_LIST + 1], *name_caches[MOST_PATHS_IN_LIST + 1],
        *mappings[MOST_PATHS_IN_LIST + 1];
    uint64_t threads, cache_limit;
    bool no_cache, mouse;

    /* Of a capture. */
    const char *device, *platform, *hdc_server;
    uint64_t thread, duration, timeout, every;
    bool whole_process, with_leak_list, leak_watcher, oom, perfetto, sample;
} Settings;

typedef enum { TAKES_NOTHING, TAKES_NUMBER, TAKES_SIZE, TAKES_WORD, TAKES_PATH, TAKES_PATHS } Takes;

typedef enum {
    SCOPE_VIEW,    /* may also be given to one command */
    SCOPE_CAPTURE, /* likewise */
    SCOPE_SESSION,
    SCOPE_INDEX, /* the dump must be opened again */
} Scope;

typedef struct {
    const char *name;
    Takes takes;
    size_t offset;
    Scope scope;
    const char *value; /* as help shows it; with bars, the choices */
    const char *help;
} Setting;

/* Ends with a NULL name. */
extern const Setting settings_table[];

Settings settings_default(void);

const Setting *setting_find(const char *name, GError **error);

/* A flag takes on, off or toggle, and NULL for on. An empty value unsets a word or a path. */
bool setting_apply(const Setting *setting, const char *value, Settings *settings, GError **error);

/* Reads `--name`, `--name=value` or `--name value` from words[*at], and leaves `at` on the last word used. */
const Setting *settings_take_option(char **words, size_t *at, Settings *settings, GError **error);

/* With ~/ spelt out, since no shell does that for the prompt or the config. */
char *path_expand_home(const char *path);

#endif
