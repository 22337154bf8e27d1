/* What objects, references and chains are called, in the terms of the app's own code. Each appends to `out`.
 */
#ifndef HEAPTUI_VIEWS_LABEL_H
#define HEAPTUI_VIEWS_LABEL_H

#include "views/view.h"

/* PriceTag, class PriceTag, Array(10), {id, alive, instance}, Proxy of Wishlist, scope of Index.ets. */
void label_object(const View *view, Object object, GString *out);

/* The same, followed by @ID. */
void label_object_with_id(const View *view, Object object, GString *out);

/* OrderRow × 12 */
void label_counted(const View *view, ClassId class, uint64_t count, GString *out);

void label_value(const View *view, Value value, GString *out);

/* .name, [3], ["key"]; and in brackets the links that the program has no syntax for. */
void label_link(const View *view, Link link, GString *out);

/* The same without a leading dot. */
void label_link_bare(const View *view, Link link, GString *out);

/* A hop from above, `.instance → CheckoutAbility`, and from below, `.instance of {id, alive, instance}`. */
void label_step_down(const View *view, const Step *step, GString *out);
void label_step_up(const View *view, const Step *step, GString *out);

/* Index.ets:21, or with `whole` the file's path too; nothing if the class has no file. */
void label_source(const View *view, ClassId class, bool whole, GString *out);

/* What holds the end of a route, in short: `Gallery.recent[*]`, `leaked OrderList.rows[*]`. */
void label_holder(const View *view, const Paths *paths, const GArray *route, GString *out);

/* `DialogHistory.shown[*]`, and the same without what is cut. */
void label_cut(const View *view, const Cut *cut, GString *out);
void label_cut_holder(const View *view, const Cut *cut, GString *out);

/* 21.9 KiB + 96.0 MiB native */
typedef struct {
    char text[80];
} MassLabel;
MassLabel label_mass(Mass mass);

/* Its part of all that is reachable, rounded down: 91%, <1%. */
MassLabel label_share(const State *state, Mass mass);

/* Gives a view that has no title one: these words, and then the request's object. */
void view_title_by_object(View *view, const char *words);

/* A scope has no name and no file, so the function that leads to it stands for it. Any other object stands
 * for itself. */
Object object_behind_scopes(const State *state, Object object);

/* Fills in all that a row can say of one object, but for its name if that is already there. */
void row_set_object(Row *row, const View *view, Object object);

/* The cells that name a class. */
void row_set_class(Row *row, const View *view, ClassId class);

json_t *json_of_id(const View *view, Object object);
json_t *json_of_class(const View *view, ClassId class);
json_t *json_of_source(const View *view, ClassId class);

#endif
