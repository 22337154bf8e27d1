/* The app's source files. Their paths come from dumps and maps, and so are not trusted. */
#ifndef HEAPTUI_SYMBOLS_SOURCE_H
#define HEAPTUI_SYMBOLS_SOURCE_H

#include "base/error.h"

/* The absolute path of a regular file, only if it lies beneath the root once all links are resolved. */
char *source_locate(const char *root, const char *file, GError **error);

/* The lines of a file, without line ends or a byte order mark; NULL-ended. */
char **source_lines(const char *path, GError **error);

#endif
