/* The command line of the program, and running it without a screen. */
#ifndef HEAPTUI_COMMANDS_BATCH_H
#define HEAPTUI_COMMANDS_BATCH_H

#include "commands/command.h"

enum { EXIT_DONE = 0, EXIT_LEAKS = 1, EXIT_TROUBLE = 2, EXIT_UNKNOWN = 3 };

typedef struct {
    GPtrArray *files; /* NULL-ended */
    GPtrArray *calls; /* the subcommand, then those of -e */
    bool version, asks_for_format;
    GError *config_error; /* stops a batch run, but not the explorer */
    Listing *choices;     /* the dumps that there are, if a batch run failed for want of --dump */
} Invocation;

/* Loads the config, then applies the options over it. */
bool invocation_parse(Invocation *invocation, Session *session, char **arguments, GError **error);
void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

/* Whether, given a terminal, it asks for the explorer. */
bool invocation_explores(const Invocation *invocation, const Session *session);

/* Prints nothing until every command has succeeded. Returns the exit status. */
int batch_run(Session *session, Invocation *invocation, GError **error);

#endif
