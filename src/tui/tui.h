/* The explorer. */
#ifndef HEAPTUI_TUI_TUI_H
#define HEAPTUI_TUI_TUI_H

#include "commands/batch.h"

/* Opens or captures what the invocation names, and runs until the user quits. The terminal is as it was by
 * then. */
bool tui_run(Session *session, Invocation *invocation, GError **error);

#endif
