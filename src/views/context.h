/* What a reader must know of the dump before trusting any view of it. */
#ifndef HEAPTUI_VIEWS_CONTEXT_H
#define HEAPTUI_VIEWS_CONTEXT_H

#include "views/view.h"

bool dump_is_complete(const State *state);

/* What this file cannot tell, in sentences that live as long as the state. The urgent ones are those that are
 * not simply true of its format. */
GPtrArray *dump_limits(const State *state, bool only_urgent);

/* How well the leak list fits; "" if there is nothing to say. */
const char *dump_list_note(const State *state);

/* The largest holder that is no leak, with its size and its place; nothing if there is none. */
void label_largest_other(const View *view, GString *out);

/* Notes the urgent limits. A printed view has no first screen before it, so each does that. */
void view_note_limits(View *view);

/* Adds the rest of what the first screen must say: why the verdict is unknown, which heap ran out, and if
 * asked the largest other holder. */
void view_note_context(View *view, bool largest_holder);

#endif
