/* Turns the times of a trace's several clocks into time since boot. */
#ifndef HEAPTUI_FORMATS_PERFETTO_CLOCKS_H
#define HEAPTUI_FORMATS_PERFETTO_CLOCKS_H

#include "formats/perfetto/trace.h"

enum { CLOCK_COARSE = 4, CLOCK_BOOT = 6, BUILTIN_CLOCKS = 16 };

/* What each clock showed at each snapshot, and the boot time then. */
typedef struct {
    GArray *readings[BUILTIN_CLOCKS]; /* Keyed: the time, and a place in boot_times */
    GArray *boot_times;
} Clocks;

void clocks_read(Clocks *clocks, const Trace *trace);
void clocks_clear(Clocks *clocks);

/* The time of a clock that no snapshot shows comes back as it is. */
int64_t clocks_boot_time(const Clocks *clocks, uint32_t clock, uint64_t time);

#endif
