/* Dumps of a running HarmonyOS app, through hidumper. */
#ifndef HEAPTUI_CAPTURE_HARMONY_H
#define HEAPTUI_CAPTURE_HARMONY_H

#include "capture/state.h"

/* Where commercial builds put hidumper's dumps, and the system its own. */
#define HARMONY_LEAK_FOLDER "/data/log/reliability/resource_leak/memory_leak"

/* Takes one dump and saves it under the label. */
bool harmony_dump(Capture *capture, const char *label, GError **error);

#endif
