/* Few compressed files say what they unpack to, and to find out can take minutes and fill a disk. This
 * foretells it from what has been unpacked so far, erring on the low side. */
#ifndef HEAPTUI_INPUT_FORECAST_H
#define HEAPTUI_INPUT_FORECAST_H

#include "input/stream.h"

typedef struct {
    uint64_t begin, end; /* of its packed bytes */
    double rate;         /* unpacked bytes for each of them */
} Stretch;

/* Of one archive. Starts as all zeros. */
typedef struct {
    Stretch last;
    uint64_t unpacked;     /* since then */
    uint64_t ordinary;     /* how many stretches were of no run */
    double lowest_rate;    /* of those */
    uint64_t steady;       /* how many stretches in a row had about the high rate of the one before */
    GHashTable *run_words; /* every eight packed bytes seen in those */
} Forecast;

void forecast_clear(Forecast *forecast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecast, forecast_clear)

/* Accounts for more bytes of a member. True if its archive looks to have over `room` bytes yet to give. */
bool forecast_exceeds(Forecast *forecast, const Stream *member, size_t bytes, uint64_t room);

#endif
