/* The functions in the table of commands. */
#ifndef HEAPTUI_COMMANDS_HANDLERS_H
#define HEAPTUI_COMMANDS_HANDLERS_H

#include "base/draft.h"
#include "commands/command.h"

/* show.c */
CommandFunction run_view, run_object_view, run_dominators, run_goto, run_fix, run_filter, run_sort, run_group,
    run_mark;

/* cut.c */
CommandFunction run_cut, run_uncut;

/* config.c */
CommandFunction run_set, run_setting, run_bind, run_leak_rule, run_ignore_leak;

/* dumps.c */
CommandFunction run_dumps, run_open, run_diff, run_triage, run_capture, run_cache;

/* destination.c */
CommandFunction run_write, run_report, run_export;

/* help.c and complete.c */
CommandFunction run_help, run_completion;

/* Gives the call a listing of a view, which may be NULL after an error. */
bool call_show(Session *session, CommandCall *call, View *view, GError **error);

/* After a change of state: replaces the listing that is shown, if there is one. */
bool call_refresh(Session *session, CommandCall *call, GError **error);

/* Fails with the command's usage. */
bool call_usage(const CommandCall *call, GError **error);

#endif
