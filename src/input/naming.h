/* Which leak list goes with which dump, as far as their names tell. Names may have folders, which must agree.
 */
#ifndef HEAPTUI_INPUT_NAMING_H
#define HEAPTUI_INPUT_NAMING_H

#include <glib.h>
#include <stdbool.h>

/* In lower case, without the extensions of dumps, lists and compression. */
char *naming_stem(const char *name);

/* Whether it is named as devices name leak lists. */
bool naming_suggests_list(const char *name);

/* Whether it is named as hidumper names its dumps and lists. */
bool naming_from_hidumper(const char *name);

/* hidumper names both files after the process and the time. True if they are of one process and of nearly one
 * time, and none of the `others` is a better partner for either. */
bool naming_hidumper_pair(const char *dump, const char *list, const GPtrArray *others);

/* The stem that the static half would have if this dump were the dynamic half of a hybrid pair; or NULL. */
char *naming_static_half(const char *dump);

#endif
