/* Files that people write by hand: the config and themes. */
#ifndef HEAPTUI_COMMANDS_LINES_H
#define HEAPTUI_COMMANDS_LINES_H

#include "base/error.h"

/* A file's lines, however they end. It may be empty. Errors name the file. */
char **lines_read(const char *path, GError **error);

#endif
