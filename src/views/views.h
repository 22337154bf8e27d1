/* The views. Each is one file, and one command in commands/table.c. */
#ifndef HEAPTUI_VIEWS_VIEWS_H
#define HEAPTUI_VIEWS_VIEWS_H

#include "views/view.h"

/* Of the whole heap, or of what the request's filters select. */
ViewMaker summary_view, leaks_view, classes_view, objects_view, chains_view, flame_view, calls_view,
    roots_view, strings_view, diff_view;

/* Of the request's object. The dominators and a fix may also do without one. */
ViewMaker object_view, retainers_view, paths_view, dominators_view, explain_view, source_view, fix_view;

/* What the last of the cuts does beyond the ones before it, which is also noted in that cut. The state need
 * not have them in force yet. */
View *cut_view(const State *state, const Request *request, const GPtrArray *cuts);

json_t *json_of_cut(const View *view, const Cut *cut);

/* Ranks the signatures in `reports`, an array of what leaks_view gives as JSON, each with its "file". */
View *triage_view(const Request *request, json_t *reports, json_t *failures);

/* Whether any signature is neither in the baseline nor ignored; and whether every file could be read whole
 * and judged. */
bool triage_has_new_leaks(const View *view);
bool triage_is_certain(const View *view);

/* The state is the one of them that is open, or NULL. */
View *dumps_view(const State *state, const GPtrArray *inputs, const Request *request);

View *cache_view(const Request *request, const char *folder);

/* A node of a view's breakdown, by name and by weight. */
void flame_append_name(const View *view, uint32_t share, GString *out);
uint64_t flame_weight(const View *view, uint32_t share);
void flame_load_row(const View *view, uint32_t share, Row *row);

/* Whether every leak that a leaks view shows is known. */
bool leaks_all_known(const View *view);

/* The file and line to show or edit for an object: its class's, or for a scope or a proxy that of what it
 * belongs to. */
char *source_find(const State *state, const char *root, Object object, uint32_t *line, GError **error);

/* Numbered lines of a file, safe for a terminal: `context` before the line, and twice as many after it. */
void source_append_excerpt(char **lines, uint32_t line, uint32_t context, GString *out);

#endif
