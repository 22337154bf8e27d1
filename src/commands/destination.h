/* Where output goes. A file appears whole or not at all, and never in the place of an input. */
#ifndef HEAPTUI_COMMANDS_DESTINATION_H
#define HEAPTUI_COMMANDS_DESTINATION_H

#include "base/draft.h"
#include "commands/session.h"

#include <stdio.h>

typedef struct {
    const char *name;
    Draft *draft; /* NULL for standard output, a device or a pipe */
    FILE *file;
} Destination;

/* With no path, standard output. */
bool destination_open(Destination *destination, const Session *session, const char *path, GError **error);

/* Gives the file its name, unless writing it failed or was cancelled. */
bool destination_close(Destination *destination, const Task *task, GError **error);
void destination_clear(Destination *destination);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

/* The name of the format, from the option or the output's extension; else `usual`. */
const char *destination_format(const Settings *settings, const char *usual);

/* Prints listings where the settings say; with a title, as one report. */
bool destination_print(const Session *session, const Settings *settings, const char *format,
                       const char *title, const GPtrArray *listings, GError **error);

/* In the format that the settings name, or as text. */
bool destination_print_one(const Session *session, const Settings *settings, const Listing *listing,
                           GError **error);

#endif
