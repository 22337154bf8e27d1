/* Dumps of a running Android app: HPROF from the activity manager, or a trace from Perfetto. */
#ifndef HEAPTUI_CAPTURE_ANDROID_H
#define HEAPTUI_CAPTURE_ANDROID_H

#include "capture/state.h"

/* Whether the request is for one trace that covers the whole of --for, as against dumps at single moments. */
static inline bool android_records(const CaptureRequest *request)
{
    return request->sample || request->every_seconds > 0;
}

/* Takes one dump, or makes that recording, and saves it under the label. */
bool android_dump(Capture *capture, const char *label, GError **error);

#endif
