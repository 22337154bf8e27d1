/* Makes compressed files and archives. */
#ifndef HEAPTUI_TESTS_PACK_H
#define HEAPTUI_TESTS_PACK_H

#include <glib.h>

typedef struct {
    const char *name;
    GBytes *content;
} Member;

/* `format` is "raw", "zip", "ustar" or "pax"; `filter` is "gzip", "zstd", "xz", "bzip2" or NULL. The members
 * end at one without a name. */
GBytes *pack(const char *format, const char *filter, const Member *members);

#define pack_members(format, filter, ...) pack(format, filter, (Member[]){__VA_ARGS__, {0}})
#define pack_stream(filter, content) pack_members("raw", filter, {"data", content})

#endif
