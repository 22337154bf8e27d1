/* Cuts: references that the user pretends are gone. */
#ifndef HEAPTUI_ANALYSIS_CUTS_H
#define HEAPTUI_ANALYSIS_CUTS_H

#include "analysis/route.h"
#include "query/names.h"

/* Which of a holder's references to cut: a field's, those to some targets, or with neither all its entries.
 */
typedef struct {
    Object holder; /* may be the made-up root */
    bool all; /* of every object of the holder's class; for the root, to every object of the target's class */
    const char *field;
    const GArray *targets; /* Objects */
} Selector;

/* Unchanging once it is in force, and shared. */
typedef struct {
    Object holder, target; /* one of each */
    bool all;
    char *via;     /* ".field", "[*]" or the kind of root */
    char *command; /* that makes this cut */
    GArray *refs;  /* RefIds */
    size_t count;  /* of hops; a weak entry has two references */
    Mass freed;    /* beyond what the cuts before it free */
} Cut;

/* NULL if the selector names no reference that keeps anything alive. */
Cut *cut_new(const Graph *graph, const Names *names, const Selector *selector);
Cut *cut_ref(Cut *cut);
void cut_unref(Cut *cut);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cut, cut_unref)

/* The command that makes this cut. */
char *selector_command(const Heap *heap, const Selector *selector);

/* The objects that a holder refers to, by their ids. */
GHashTable *cut_held_ids(const Graph *graph, Object holder);

static inline Mass cut_apply(const Cut *cut, WhatIf *what_if)
{
    return what_if_remove(what_if, NULL, 0, (const RefId *)(void *)cut->refs->data, cut->refs->len);
}

static inline GPtrArray *cuts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)cut_unref);
}

#endif
