/* Dumps that are on a HarmonyOS device already. They are not ours, so they stay there. */
#ifndef HEAPTUI_CAPTURE_LEFTOVERS_H
#define HEAPTUI_CAPTURE_LEFTOVERS_H

#include "capture/state.h"

/* Saves JsLeakWatcher's newest dump and its leak list. */
bool leftovers_pull_watcher(Capture *capture, GError **error);

/* Saves all the dumps that the system took when the app's heap was full or nearly so. */
bool leftovers_pull_oom(Capture *capture, GError **error);

#endif
