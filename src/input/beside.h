/* Finds the partner of a dump or a leak list among the other files of its folder. The search holds the items
 * of the one file that `path` names. */
#ifndef HEAPTUI_INPUT_BESIDE_H
#define HEAPTUI_INPUT_BESIDE_H

#include "input/search.h"

/* Gives lists to those dumps that lack one, where there are any. Opens no other dump. */
void beside_find_lists(Search *search, const char *path);

/* Adds the dump of the search's one item, a list. */
bool beside_find_dump(Search *search, const char *path, GError **error);

#endif
