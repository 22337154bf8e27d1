/* Untrusted text inside documents, where it must stay text. Each takes what text_append_safe made. */
#ifndef HEAPTUI_BASE_MARKUP_H
#define HEAPTUI_BASE_MARKUP_H

#include <glib.h>

/* For running text and table cells. */
void markup_append_markdown(GString *out, const char *text);

/* A fenced block that nothing in it can close. */
void markup_append_fenced(GString *out, const char *language, const char *lines);

/* One field, quoted if need be. One that a spreadsheet would run as a formula gets an apostrophe first. */
void markup_append_csv(GString *out, const char *text);

void markup_append_html(GString *out, const char *text);

#endif
