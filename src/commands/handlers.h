/* The functions in the table of commands, and what they share. */
#ifndef HEAPTUI_COMMANDS_HANDLERS_H
#define HEAPTUI_COMMANDS_HANDLERS_H

#include "commands/command.h"

CommandFunction run_view;                                                       /* show.c */
CommandFunction run_object_view, run_dominators, run_goto, run_fix, run_mark;   /* subject.c */
CommandFunction run_filter, run_sort, run_group;                                /* rearrange.c */
CommandFunction run_cut, run_uncut;                                             /* cut.c */
CommandFunction run_set, run_setting, run_bind, run_leak_rule, run_ignore_leak; /* config.c */
CommandFunction run_dumps, run_open, run_diff, run_cache;                       /* dumps.c */
CommandFunction run_triage;                                                     /* triage.c */
CommandFunction run_capture;                                                    /* capture.c */
CommandFunction run_write, run_report, run_export;                              /* write.c */
CommandFunction run_help;                                                       /* help.c */
CommandFunction run_completion;                                                 /* shell.c */

/* What the call's settings ask of a view. */
Request request_for(const Session *session, const CommandCall *call);

/* A listing of a view of the session's state. */
Listing *show(Session *session, ViewMaker *maker, const Request *request, GError **error);

/* The call's arguments as a filter, interned; NULL if it has none. */
const char *call_filter(const CommandCall *call);

/* The other arguments as they were typed. Columns in the call's errors then count from there. */
const char *call_text_after_first_word(CommandCall *call);

/* Gives the call a listing of the view that the explorer opens on. */
bool call_show_home(Session *session, CommandCall *call, bool must_pick, GError **error);

/* Gives the call a listing of a view, which may be NULL after an error. */
bool call_show(Session *session, CommandCall *call, View *view, GError **error);

/* After a change of state: replaces the listing that is shown, if there is one. */
bool call_refresh(Session *session, CommandCall *call, GError **error);

/* `@ID` or `@MARK`. */
Object find_object(Session *session, const char *word, GError **error);

#endif
