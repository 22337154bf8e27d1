/* Text on the screen, in the colours of a theme. Any text may be given: it is made safe here. */
#ifndef HEAPTUI_TUI_PAINT_H
#define HEAPTUI_TUI_PAINT_H

#include "commands/theme.h"
#include "tui/terminal.h"

typedef struct {
    int top, left, height, width;
} Area;

void paint_set_theme(const Theme *theme);

/* Uses at most `width` cells, and returns how many. What does not fit first has its Java packages cut to
 * their initials, and then ends in an ellipsis. */
int paint_text(int row, int column, int width, Paint paint, const char *text);
void paint_fill(int row, int column, int width, Paint paint, const char *glyph);

/* The cells that the whole text needs. */
int paint_width(const char *text);

/* For a text whose end says as much as its start. */
char *paint_without_middle(const char *text, int width);

GPtrArray *paint_wrap(const char *text, int width);

/* One of the first `shown` wrapped lines. The last runs on if there are more, so that it gets an ellipsis. */
char *paint_wrapped_line(const GPtrArray *lines, size_t line, size_t shown);

#endif
