/* Themes: data files that give each role on the screen its colours. heaptui-config(5) describes them. */
#ifndef HEAPTUI_COMMANDS_THEME_H
#define HEAPTUI_COMMANDS_THEME_H

#include "base/error.h"

typedef enum {
    /* In the order of the Tones. */
    PAINT_TEXT,
    PAINT_LEAK,
    PAINT_SUSPECT,
    PAINT_FAINT,
    PAINT_HEADING,

    PAINT_NUMBER,
    PAINT_BAR,
    PAINT_HEADER,
    PAINT_ALERT,
    PAINT_TAB,
    PAINT_TAB_CURRENT,
    PAINT_RULE,
    PAINT_RULE_FOCUSED,
    PAINT_COLUMNS,
    PAINT_CURSOR,
    PAINT_CURSOR_UNFOCUSED,
    PAINT_KEY,
    PAINT_ERROR,

    /* In the order of the Origins. */
    PAINT_FLAME_APP,
    PAINT_FLAME_FRAMEWORK,
    PAINT_FLAME_VM,

    PAINT_FLAME_LEAK,
    PAINTS
} Paint;

enum { COLOUR_DEFAULT = -1 };

typedef struct {
    short rich;  /* on a terminal of 256 colours */
    short basic; /* on one of 8 */
} Colour;

typedef struct {
    Colour foreground, background;
    bool bold, dim, underline, reverse;
} Style;

typedef struct {
    Style styles[PAINTS];
} Theme;

/* A path, or the name of a theme of the user's, an installed one or a built-in one. Roles that it leaves out
 * are as in mono. An error names the file and line. */
bool theme_load(Theme *theme, const char *name, GError **error);

/* Adds the name of each theme that there is. */
void theme_list(GPtrArray *names);

#endif
