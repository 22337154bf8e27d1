/* The app's process on the device. */
#ifndef HEAPTUI_CAPTURE_APP_H
#define HEAPTUI_CAPTURE_APP_H

#include "capture/state.h"

/* Sets the capture's pid. */
bool app_find(Capture *capture, GError **error);

/* Fails once the process that was found has ended. */
bool app_check_alive(const Capture *capture, GError **error);

/* The size of its ArkTS or Java heap now, or 0 if the device does not say. */
bool app_heap_size(const Capture *capture, uint64_t *bytes, GError **error);

#endif
