/* The one table of commands, which serves the : line, keys, the config file, -e, subcommands, completion and
 * help. */
#ifndef HEAPTUI_COMMANDS_COMMAND_H
#define HEAPTUI_COMMANDS_COMMAND_H

#include "commands/session.h"

/* What only the explorer can do. */
typedef enum {
    ACTION_NONE,
    ACTION_MOVE,
    ACTION_EXPAND,
    ACTION_COLLAPSE,
    ACTION_ENTER,
    ACTION_PANE,
    ACTION_RESIZE,
    ACTION_MAXIMISE,
    ACTION_BACK,
    ACTION_FORWARD,
    ACTION_TO_ROOT,
    ACTION_FROM_ROOT,
    ACTION_NEXT_PATH,
    ACTION_PROMPT,
    ACTION_SEARCH,
    ACTION_SEARCH_NEXT,
    ACTION_SEARCH_PREVIOUS,
    ACTION_COPY,
    ACTION_EDIT,
    ACTION_APPLY,
    ACTION_REPAINT,
    ACTION_CLOSE,
    ACTION_QUIT,
} Action;

/* What follows a command's name: decides how it is split and completed. */
typedef enum { ARGUMENT_NONE, ARGUMENT_WORDS, ARGUMENT_FILTER, ARGUMENT_PATHS, ARGUMENT_VERBATIM } Argument;

enum {
    USE_NO_DUMP = 1 << 0,    /* as a subcommand, takes no FILE */
    USE_MANY_DUMPS = 1 << 1, /* as a subcommand, all its operands are dumps */
    USE_IN_CONFIG = 1 << 2,
    USE_STEERING = 1 << 3, /* no subcommand */
    USE_SHARED = 1 << 4,   /* its output is made to be passed on, so it leaves strings out */
};

typedef struct CommandCall CommandCall;
typedef bool CommandFunction(Session *session, CommandCall *call, GError **error);

typedef struct {
    const char *name, *usage, *summary;
    Argument argument;
    unsigned use;
    CommandFunction *run; /* NULL if it is an action */
    ViewMaker *view;      /* for the functions that serve several views */
    Action action;
    const char *details;  /* more for its help, or NULL */
    const char *examples; /* lines that work on the demo dump, or NULL */
} Command;

/* Ends with a NULL name. */
extern const Command command_table[];

/* With `abbreviated`, a prefix of just one name will do. */
const Command *command_find(const char *name, bool abbreviated, GError **error);

/* One command with its arguments, and once it has run, what came of it. */
struct CommandCall {
    const Command *command;
    char *text;         /* the arguments as typed, with options blanked out */
    size_t column;      /* of that text in the line, from 0 */
    char **words;       /* the same, split and unquoted */
    GPtrArray *options; /* words that set options for this call alone */
    Settings settings;  /* the session's with those applied; set when it runs */

    Listing *listing;
    bool replaces; /* the listing is the one that was shown, made again */
    bool aside;    /* the listing only reports what the command did */
    char *message;
};

void call_free(CommandCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandCall, call_free)

/* The calls in a line, where ; splits outside quotes and regular expressions. Errors have a column. */
GPtrArray *line_parse(const char *line, bool abbreviated, GError **error);

/* A subcommand's arguments, which the shell has split. */
CommandCall *call_from_words(const Command *command, const char *const *words);

/* Fails with the command's usage. */
bool call_usage(const CommandCall *call, GError **error);

/* Not for actions. */
bool call_run(Session *session, CommandCall *call, GError **error);

/* Runs a line of commands that are no actions, and returns the last call. */
CommandCall *line_run(Session *session, const char *line, GError **error);

/* config.c: the built-in config, then the user's. An error names the file and line; the other lines still
 * count. */
bool config_load(Session *session, const char *path, GError **error);

/* complete.c: what could replace line[*start..], sorted. */
GPtrArray *complete_line(const Session *session, const char *line, size_t *start);

/* show.c: the view to open on: the dumps to pick from, a diff, the leaks, or with none of those whoever owns
 * the memory. */
const char *home_command(const Session *session, bool must_pick);

/* The same view of the session's state, filter and folding as they are now; NULL with no error if it cannot
 * change. */
Listing *show_again(Session *session, const View *view, const Request *request, GError **error);
bool view_is_stale(const Session *session, const View *view);

#endif
