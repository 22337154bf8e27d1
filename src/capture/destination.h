/* Where pulled files go, and under which names. No file but this capture's own is ever replaced. */
#ifndef HEAPTUI_CAPTURE_DESTINATION_H
#define HEAPTUI_CAPTURE_DESTINATION_H

#include "base/draft.h"
#include "capture/content.h"
#include "capture/state.h"

/* A file from the device, still under its hidden name. */
typedef struct {
    Draft *draft; /* NULL if there is none */
    Content content;
    bool vanished; /* the pull failed because the file could no longer be found */
} Pulled;

static inline void pulled_clear(Pulled *pulled)
{
    g_clear_pointer(&pulled->draft, draft_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pulled, pulled_clear)

/* A label, such as "start", tells apart the dumps of one capture. A single dump has the label NULL. */

/* Whether a dump could be saved under this label, so that no capture is made in vain. */
bool destination_check(const Capture *capture, const char *label, GError **error);

/* An empty file to pull into. */
Draft *destination_draft(const Capture *capture, GError **error);

/* Names a dump and its leak list, which may be NULL, and adds the dump to the capture's. */
bool destination_save(Capture *capture, const char *label, const Pulled *dump, const Pulled *list,
                      GError **error);

#endif
