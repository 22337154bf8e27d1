/* Which device to capture from. */
#ifndef HEAPTUI_CAPTURE_DEVICES_H
#define HEAPTUI_CAPTURE_DEVICES_H

#include "capture/state.h"

/* Sets the capture's platform and device: the one named, the only one that is ready, or the user's choice.
 * `platforms` has the bit 1 << platform set for each platform to ask. */
bool devices_choose(Capture *capture, unsigned platforms, GError **error);

#endif
