/* The app's process on the device. */
#ifndef HEAPTUI_CAPTURE_APP_H
#define HEAPTUI_CAPTURE_APP_H

#include "capture/session.h"

/* Sets the session's pid. */
bool app_find(Session *session, GError **error);

/* Fails once the process that was found has ended. */
bool app_check_alive(const Session *session, GError **error);

/* The size of its ArkTS or Java heap now, or 0 if the device does not say. */
bool app_heap_size(const Session *session, uint64_t *bytes, GError **error);

#endif
