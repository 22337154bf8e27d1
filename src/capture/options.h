/* Which requests make sense. */
#ifndef HEAPTUI_CAPTURE_OPTIONS_H
#define HEAPTUI_CAPTURE_OPTIONS_H

#include "capture/capture.h"

/* Refuses bad values and options that contradict each other. In `platforms`, sets the bit 1 << platform for
 * each platform that can serve the request. */
bool options_check(const CaptureRequest *request, unsigned *platforms, GError **error);

#endif
