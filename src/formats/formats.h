/* The table of formats. A new format is a folder beside this file and one row in formats.c. */
#ifndef HEAPTUI_FORMATS_FORMATS_H
#define HEAPTUI_FORMATS_FORMATS_H

#include "heap/reader.h"

extern const Reader rawheap_reader, rawheap_static_reader, ark_json_reader, v8_reader, hprof_reader,
    dart_reader, perfetto_reader;

/* The reader for a file that starts with these bytes, or NULL. */
const Reader *formats_recognise(Bytes start);

#endif
