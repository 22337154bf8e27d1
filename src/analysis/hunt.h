/* The first half of finding leaks: which objects they are, and the best paths. It needs no dominators, unless
 * a rule asks about retained sizes, so it can run while those are being found. */
#ifndef HEAPTUI_ANALYSIS_HUNT_H
#define HEAPTUI_ANALYSIS_HUNT_H

#include "analysis/paths.h"
#include "analysis/rules.h"

/* What findings depend on besides the dump. */
typedef struct {
    GPtrArray *rules;
    const char *leak_list; /* a path, or NULL */
    bool list_was_found;   /* rather than given: if it does not fit, it is left out instead of refused */
    Symbols *symbols;
    const GArray *cuts; /* RefIds; may be NULL */
} Premises;

bool premises_test(const Premises *premises, Test test);

/* Starts zeroed but for its premises. */
typedef struct {
    const Premises *premises;
    Names names;
    Suspects suspects;
    LeakList *list;
    char *list_note;  /* how well the list fits, or NULL */
    bool list_speaks; /* it is surely this dump's, so that an empty one means no leaks */
    WhatIf *what_if;  /* set once the hunt has succeeded */
    GError *error;
} Hunt;

/* Hunts if that can be done without dominators. */
Meanwhile hunt_meanwhile(Hunt *hunt);

/* Hunts unless that has been done. */
bool hunt_finish(Hunt *hunt, const Graph *graph, Task *task, GError **error);

/* Why finding nothing would prove nothing; NULL if it would. */
const char *hunt_why_unknown(const Hunt *hunt);

void hunt_clear(Hunt *hunt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunt, hunt_clear)

#endif
