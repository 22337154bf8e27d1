/* Text for people. Inside the program text is UTF-8, but that from a dump or a user may be invalid and may
 * hold anything: it passes through text_append_safe before it reaches a terminal. */
#ifndef HEAPTUI_BASE_TEXT_H
#define HEAPTUI_BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Writes control characters, direction overrides and invalid bytes as escapes such as \x1b. With `ascii`, our
 * own glyphs get ASCII stand-ins and all other characters beyond ASCII become \uXXXX. */
void text_append_safe(GString *out, const char *text, bool ascii);

/* The next three take text that text_append_safe made. */
size_t text_width(const char *text);

/* How many bytes fit in `cells`, without splitting a wide character or stranding a combining mark. */
size_t text_fit(const char *text, size_t cells);

/* Lines of at most `cells`, which must be 2 or more, broken at spaces where there are any. */
GPtrArray *text_wrap(const char *text, size_t cells);

/* 1,234,567, whatever the locale. */
void text_append_count(GString *out, uint64_t count);

/* Three figures and a binary unit: 96.0 MiB, 588 KiB, 24 B. */
void text_append_size(GString *out, uint64_t bytes);

/* Those two as values that live to the end of the enclosing expression, for printf. */
typedef struct {
    char text[32];
} Figure;
Figure figure_count(uint64_t count);
Figure figure_size(uint64_t bytes);

/* The shortest decimal form that reads back as the same number. */
void text_append_real(GString *out, double number);

/* "1.5M" and the like, where K is 1024. Returns the end of the number, or NULL if the text starts with none.
 */
const char *text_parse_size(const char *text, double *bytes);

/* The one of the NULL-ended `known` that `word` most likely misspells, or NULL if none is near. */
const char *text_nearest(const char *word, const char *const *known);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
