/* The name of a compiled file, which dumps, source maps and name caches each spell in their own way. */
#ifndef HEAPTUI_SYMBOLS_UNIT_H
#define HEAPTUI_SYMBOLS_UNIT_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *module, *package, *version; /* NULL where the name is a plain path */
    char *stem;                       /* `package/path` without an extension: what all spellings share */
} Unit;

/* From `module|package|version|path` or a plain path. */
Unit unit_parse(const char *text);
void unit_clear(Unit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unit, unit_clear)

/* The stem of a plain path. */
char *unit_stem(const char *path);

/* True unless both are known and differ. */
static inline bool unit_part_agrees(const char *left, const char *right)
{
    return !left || !right || g_str_equal(left, right);
}

#endif
