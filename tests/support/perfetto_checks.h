/* What the unit tests of the Perfetto reader share. Whatever takes a trace frees it. */
#ifndef HEAPTUI_TESTS_PERFETTO_CHECKS_H
#define HEAPTUI_TESTS_PERFETTO_CHECKS_H

#include "support/perfetto_writer.h"
#include "support/spelling.h"

const char *save_trace(Proto *trace);
Dump *open_trace(Proto *trace, unsigned dump);

/* Changes every `stride`th byte in turn, and exercises what still loads. Returns how many did. */
size_t load_damaged_copies(Proto *trace, size_t stride);

#endif
