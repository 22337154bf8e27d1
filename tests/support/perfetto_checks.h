/* What the unit tests of the Perfetto reader share. Whatever takes a trace frees it. */
#ifndef HEAPTUI_TESTS_PERFETTO_CHECKS_H
#define HEAPTUI_TESTS_PERFETTO_CHECKS_H

#include "support/perfetto_writer.h"
#include "support/support.h"

const char *save_trace(Proto *trace);
Dump *open_trace(Proto *trace, unsigned dump);

/* Whether a note or a limit contains the text. */
bool says(const Heap *heap, const char *text);

/* Changes every `stride`th byte in turn, and exercises what still loads. Returns how many did. */
size_t load_damaged_copies(Proto *trace, size_t stride);

#endif
