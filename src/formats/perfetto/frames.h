/* Names the frames of sampled stacks: from the trace's own tables, its symbol packets and its mappings. */
#ifndef HEAPTUI_FORMATS_PERFETTO_FRAMES_H
#define HEAPTUI_FORMATS_PERFETTO_FRAMES_H

#include "formats/perfetto/id_table.h"
#include "formats/perfetto/load.h"

typedef struct Frames Frames;

/* Gathers the tables as they stand at the end of the load's dump. */
Frames *frames_new(const TraceLoad *load);
void frames_free(Frames *frames);

/* The Callstack message with this id; its data is NULL if there is none. Distinct stacks have distinct data.
 */
Bytes frames_stack(const Frames *frames, uint64_t id);

/* The functions that run in a frame, outermost first and ended by 0: several where calls were inlined. NULL
 * if the trace lacks the frame. */
const NameId *frames_names(Frames *frames, uint64_t id);

#endif
