/* Data files compiled into the program, so that one binary is a whole installation. See EMBEDDED in
 * Makefile.am. */
#ifndef HEAPTUI_BASE_EMBEDDED_H
#define HEAPTUI_BASE_EMBEDDED_H

#include <string.h>

typedef struct {
    const char *path; /* in the source tree */
    const char *text;
} Embedded;

/* Ends with a NULL path. */
extern const Embedded embedded_files[];

static inline const char *embedded_text(const char *path)
{
    const Embedded *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->text;
}

#endif
