/* The table of formats. A new format is a folder beside this file and one row in formats.c. */
#ifndef HEAPTUI_FORMATS_FORMATS_H
#define HEAPTUI_FORMATS_FORMATS_H

#include "base/mapping.h"
#include "heap/reader.h"

extern const Reader rawheap_reader, rawheap_static_reader, ark_json_reader, v8_reader, hprof_reader,
    dart_reader, perfetto_reader;

/* The reader for a file that starts with these bytes, or NULL. */
const Reader *formats_recognise(Bytes start);

/* So much of a dump holds its counts, if it states any. */
enum { FORMATS_START_SIZE = 4 << 20 };

/* Fails if the start of a dump claims too much. Else sets the limit on its size, unless it is no dump. */
bool formats_admit(Bytes start, SizeLimit *limit, GError **error);

/* Maps a file, unless it is a dump that is past a limit. The error gives the cause, not the path. */
Mapping *formats_map(const char *path, GError **error);

#endif
