/* Any listing, in any format. */
#ifndef HEAPTUI_OUTPUT_PRINT_H
#define HEAPTUI_OUTPUT_PRINT_H

#include "views/listing.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_FOLDED } Format;

typedef struct {
    FILE *file;
    Format format;
    size_t limit, inner_limit; /* of rows at the top, and beneath each row */
    bool ascii;                /* for text */
    bool titled;               /* likewise: one of several views */
    const Task *task;
} Printer;

/* Whether it is a terminal that cannot show UTF-8. What goes elsewhere does not vary with the locale. */
bool stream_needs_ascii(FILE *stream);

/* Errors show in the file's own state. HTML is a fragment. */
void print_listing(const Printer *printer, const Listing *listing);

/* A whole HTML or Markdown document of several listings. Charts are drawn for those that have a breakdown. */
void print_report(const Printer *printer, const char *title, const GPtrArray *listings);

/* What the formats share: a walk over the lines within the limits. */
typedef struct {
    const Printer *printer;
    Position next, position;
    size_t left_out; /* if not 0, this line stands for so many rows, and `row` is not loaded */
    Row row;
} Walk;

Walk walk_start(const Printer *printer, const Listing *listing, uint32_t wanted);
bool walk_step(Walk *walk);
void walk_clear(Walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

/* A cell of the current line as people read it. If the line stands for rows left out, its name says so. */
void walk_append_cell(const Walk *walk, Cell cell, bool ascii, GString *out);

/* Writes the buffer and empties it. */
void print_flush(const Printer *printer, GString *buffer);

/* Text that is safe for a terminal, then escaped for a document. */
void print_escaped(GString *out, const char *text, void (*escape)(GString *, const char *));

void print_text(const Printer *printer, const Listing *listing);
void print_markdown(const Printer *printer, const Listing *listing);
void print_json(const Printer *printer, const Listing *listing);
void print_csv(const Printer *printer, const Listing *listing);
void print_folded(const Printer *printer, const Listing *listing);
void print_html(const Printer *printer, const Listing *listing);

#endif
