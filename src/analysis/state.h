/* All that a view reads: one dump with its findings, symbols and cuts. A state never changes; a job makes a
 * new one. */
#ifndef HEAPTUI_ANALYSIS_STATE_H
#define HEAPTUI_ANALYSIS_STATE_H

#include "analysis/cuts.h"
#include "analysis/findings.h"
#include "input/input.h"

typedef struct State {
    char *title;
    GPtrArray *inputs;    /* of the operand that it came from */
    unsigned input, dump; /* which of them, and which dump within it */
    Premises premises;

    Findings *uncut;    /* gives the verdict */
    Findings *findings; /* with the cuts in force */
    GPtrArray *cuts;
    GPtrArray *earlier; /* States that this one is compared with, oldest first */
    GBytes *fresh; /* a Bitset of the objects that the oldest of them lacks; NULL if ids do not carry over */

    /* For short. */
    const Heap *heap;
    const Graph *graph;
    const Paths *paths;
    Names names;
} State;

/* Errors leave out the name of the dump. A leak list in the premises takes the place of the input's own. */
State *state_open(GPtrArray *inputs, unsigned input, const LoadOptions *options, const char *cache,
                  const Premises *premises, Task *task, GError **error);

/* The same dump with other rules, symbols, leak list or cuts. Only what they change is done again; if that is
 * nothing, it is the same state. */
State *state_revise(const State *old, const Premises *premises, GPtrArray *cuts, Task *task, GError **error);

/* The same, compared with earlier dumps. */
State *state_compare(const State *old, GPtrArray *earlier, Task *task, GError **error);

State *state_ref(const State *state);
void state_unref(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_unref)

static inline GPtrArray *states_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)state_unref);
}

static inline const Input *state_input(const State *state)
{
    return state->inputs->pdata[state->input];
}

/* Cuts never change it. */
Verdict state_verdict(const State *state);
const char *state_why_unknown(const State *state);

/* The objects that pass a filter, among the candidates or with NULL among all. Free the set with pages_free.
 */
Bitset *state_select(const State *state, const char *text, const Bitset *candidates, Task *task,
                     GError **error);

#endif
