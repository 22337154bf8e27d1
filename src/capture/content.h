/* What a pulled file is, and whether its writer had finished. Names on the device tell neither. */
#ifndef HEAPTUI_CAPTURE_CONTENT_H
#define HEAPTUI_CAPTURE_CONTENT_H

#include "base/error.h"

typedef struct {
    const char *extension; /* of a dump, with its dot; NULL for any other file */
    bool finished;
    bool bare; /* a rawheap that lacks only its trailer. The runtime leaves that to another service */
} Content;

bool content_inspect(const char *path, Content *content, GError **error);

#endif
