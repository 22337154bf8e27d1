/* Talking to a device through its bridge, hdc or adb. hdc exits with 0 whatever happens and does not pass on
 * a command's status, so both are judged by what they print. */
#ifndef HEAPTUI_CAPTURE_BRIDGE_H
#define HEAPTUI_CAPTURE_BRIDGE_H

#include "capture/child.h"
#include "capture/state.h"

const char *bridge_program(Platform platform);

/* Whether a name can stand in a command for the device's shell as it is. Nothing else may. */
bool bridge_is_plain_word(const char *word);

/* What the bridge prints for the NULL-ended `words`, addressed to the capture's device once it has one. */
char *bridge_run(const Capture *capture, const char *const *words, Patience patience, GError **error);

typedef struct {
    const char *text;   /* that a tool prints */
    const char *advice; /* the cause, and what to do next */
} Complaint;

/* The advice for the first of the complaints that occurs in the output, or NULL. The list ends with {0}. */
const char *complaint_advice(const Complaint *complaints, const char *output);

/* Fails with the advice for one of these complaints, which may be NULL, or of the bridge's own. For any other
 * output it fails with `failed` and the tool's words. */
bool bridge_fail(const Complaint *complaints, const char *output, const char *failed, GError **error);

typedef struct {
    char *output; /* NULL if the command did not run to its end */
    int status;
} Answer;

static inline void answer_clear(Answer *answer)
{
    g_clear_pointer(&answer->output, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* Runs a command in the device's shell; with `in_sandbox`, in the app's own folder, which only hdc can do. */
Answer bridge_shell_with(const Capture *capture, const char *command, bool in_sandbox, Patience patience,
                         GError **error);

/* The same for a command that answers at once. */
Answer bridge_shell(const Capture *capture, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
