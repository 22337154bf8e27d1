/* The leaks that pass --check: those of a baseline, and those that the config ignores. A set of strings that
 * it owns. */
#ifndef HEAPTUI_VIEWS_KNOWN_H
#define HEAPTUI_VIEWS_KNOWN_H

#include <glib.h>
#include <stdbool.h>

/* The class is as JSON spells it; NULL stands for any. */
static inline void known_add(GHashTable *known, const char *signature, const char *class)
{
    g_hash_table_add(known, g_strjoin(" ", signature, class, NULL));
}

static inline bool known_has(GHashTable *known, const char *signature, const char *class)
{
    g_autofree char *pair = g_strjoin(" ", signature, class, NULL);
    return g_hash_table_contains(known, signature) || g_hash_table_contains(known, pair);
}

#endif
