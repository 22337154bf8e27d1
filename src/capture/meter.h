/* Shows the size of the app's heap, about once a second, for a stretch of time. */
#ifndef HEAPTUI_CAPTURE_METER_H
#define HEAPTUI_CAPTURE_METER_H

#include "capture/state.h"

typedef struct {
    const Capture *capture;
    gint64 start, end, next_reading;
    uint64_t size, highest; /* 0 while the device does not say */
} Meter;

Meter meter_start(const Capture *capture, unsigned seconds);
bool meter_due(const Meter *meter);

/* Measures the heap, reports it, and sets the task's progress to the time that has passed. */
bool meter_read(Meter *meter, GError **error);

#endif
