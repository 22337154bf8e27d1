/* What only the explorer can do: one function for each kind of Action. Each needs a place to be open. */
#ifndef HEAPTUI_TUI_ACTIONS_H
#define HEAPTUI_TUI_ACTIONS_H

#include "tui/explorer.h"

typedef bool ActionFunction(Explorer *explorer, const CommandCall *call, GError **error);

/* The position of an action's argument among the NULL-ended choices, or -1. */
int action_choice(const CommandCall *call, const char *const *choices, GError **error);

/* cursor.c */
ActionFunction action_move, action_expand, action_collapse, action_enter, action_step_along_path;

/* search.c */
ActionFunction action_search;

/* outside.c */
ActionFunction action_copy, action_edit;

#endif
