/* A view is columns and a tree of rows that are made when they are looked at. It knows no terminal and no
 * output format. Making a view or opening a row may take time; filling a row must not. */
#ifndef HEAPTUI_VIEWS_VIEW_H
#define HEAPTUI_VIEWS_VIEW_H

#include "analysis/breakdown.h"
#include "analysis/state.h"
#include "views/known.h"

#include <jansson.h>

/* What a cell holds. Rows fill in cells by meaning, so one kind of row serves views with different columns.
 */
typedef enum {
    /* Text. The name carries the tree's indentation. */
    CELL_NAME,
    CELL_CLASS,
    CELL_ID,
    CELL_KIND,
    CELL_DETAIL,
    CELL_NOTE,
    CELL_SOURCE,
    CELL_SOURCE_PATH, /* the same with the file's whole path, for programs */
    CELL_SIGNATURE,
    /* Numbers. */
    CELL_COUNT,
    CELL_DISTANCE,
    CELL_DUMPS,
    CELL_COUNT_CHANGE,
    CELL_SHARE, /* in ten-thousandths */
    /* Bytes. */
    CELL_RETAINED,
    CELL_NATIVE,
    CELL_SHALLOW,
    CELL_BYTES_CHANGE,
    CELLS
} Cell;

static inline bool cell_is_text(Cell cell)
{
    return cell < CELL_COUNT;
}

typedef struct {
    Cell cell;
    const char *title; /* for people; NULL if the column is only data */
    const char *key;   /* for JSON and CSV; NULL if it is only for people */
    unsigned optional; /* on a narrow screen the highest goes first; 0 never does */
} Column;

/* What `sort` calls a column; NULL if it has no title. */
char *column_word(const Column *column);

#define SOURCE_COLUMNS(optional)             \
    {CELL_SOURCE, "Source", NULL, optional}, \
    {                                        \
        CELL_SOURCE_PATH, NULL, "source"     \
    }

typedef enum { TONE_PLAIN, TONE_LEAK, TONE_SUSPECT, TONE_FAINT, TONE_HEADING } Tone;

typedef struct {
    uint32_t wanted;  /* a bit for each cell that the reader will use; filling others is only a waste */
    uint32_t present; /* a bit for each number that is set */
    GString *text[CELL_COUNT];
    int64_t number[CELLS];
    Tone tone;
    bool opens;

    /* What the row stands for. */
    Object object; /* or NO_OBJECT */
    Step step;     /* a reference, unless its target is NO_OBJECT; its RefIds may be unknown */
    enum { THIS_ONE, LIKE_HOLDERS, LIKE_TARGETS } reach; /* or the like ones of a group */
    const Cluster *cluster;
    GString *command; /* what choosing the row runs, if not empty */
} Row;

typedef struct View View;
typedef struct Rows Rows;

typedef void RowFiller(const Rows *rows, size_t index, Row *row);

/* NULL if cancelled. The new rows are freed before those they were opened from. */
typedef Rows *RowOpener(const Rows *rows, size_t index, Task *task);

struct Rows {
    const View *view;
    size_t count;
    size_t open_first; /* so many rows start out open */
    bool in_order;     /* the order and every row matter, as in a path: never sorted or cut short */
    RowFiller *fill;
    RowOpener *open;

    /* The maker's own. */
    GArray *items;
    const void *context;
    void (*free_context)(void *context);
    size_t number;
};

/* What a view is asked to show. Strings must be interned. */
typedef struct {
    const char *filter;    /* the command's own, or NULL */
    const char *narrowing; /* the :filter in force, or NULL */
    Object object;
    const char *group, *by, *sort, *source_root;
    size_t path;       /* which of an object's paths, from 0 */
    GHashTable *known; /* see known.h; may be NULL */
    bool raw, strings, bottom_up, by_count;
    bool routes;   /* a chain of leaks opens into its hops, not its objects */
    bool printing; /* rows are read once, from top to bottom, and nobody can open them */
    bool section;  /* of a document that tells the context elsewhere */
} Request;

/* The top rows that a document is to hold. */
typedef struct {
    size_t limit;
    const uint32_t *order; /* of all of them; NULL for their own */
} Excerpt;

#define EVERY_ROW ((Excerpt){SIZE_MAX})

static inline size_t excerpt_row(Excerpt excerpt, size_t position)
{
    return excerpt.order ? excerpt.order[position] : position;
}

typedef View *ViewMaker(const State *state, const Request *request, Task *task, GError **error);

struct View {
    ViewMaker *maker; /* that can make it again, if any */
    State *state;     /* NULL for a view of no one dump */
    Request request;
    char *title;
    GArray *columns;
    Rows *rows;
    GPtrArray *notes;  /* sentences that go above the rows */
    const char *empty; /* what to say if there are no rows */

    bool nested;        /* its printed rows have rows beneath them, so data formats give each a depth */
    bool narrowable;    /* :filter applies to it */
    bool sizeless_hops; /* its columns of sizes mean something else than what a hop retains */

    /* Optional. */
    json_t *(*to_json)(const View *view, Excerpt excerpt); /* in place of a list of rows */
    char *document;       /* the rows are its lines, and it is printed as it is */
    bool markdown;        /* of the document */
    Breakdown *breakdown; /* the rows are its nodes */
    bool icicle;          /* and it is best drawn as a chart */
    char *apply;          /* commands that carry out what the view proposes */
    void *data;
    GDestroyNotify free_data;
};

/* Takes the title over. The columns end with a cell of CELLS. */
View *view_new(const State *state, const Request *request, char *title, const Column *columns);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

void view_note(View *view, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const Column *view_column(const View *view, size_t index)
{
    return &g_array_index(view->columns, Column, index);
}

/* With no title, people no longer see the column. */
void view_retitle(View *view, Cell cell, const char *title);

/* The cells of the columns for people, or of those for data. */
uint32_t view_cells(const View *view, bool data);

/* Fails, with the reason, for a file of call stacks. */
bool view_needs_objects(const State *state, GError **error);

/* Sets `selected` to the objects that pass the request's filters, among the candidates; or to NULL if it has
 * none. */
bool view_select(View *view, const Bitset *candidates, Bitset **selected, Task *task, GError **error);

/* Sorts structures by their member `mass`. Those of equal weight keep their order. */
#define sort_heaviest_first(items, type) sort_by_mass_at(items, offsetof(type, mass))
void sort_by_mass_at(GArray *items, size_t offset);

/* Takes the items over, which may be NULL; if not, there is a row for each. */
Rows *rows_new(const View *view, GArray *items, RowFiller *fill, RowOpener *open);
void rows_free(Rows *rows);
#define rows_item(rows, type, index) (&g_array_index((rows)->items, type, index))

Row row_new(uint32_t wanted);
void row_clear(Row *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Row, row_clear)

/* Empties the row and has it filled. */
void row_load(Row *row, const Rows *rows, size_t index);

static inline bool row_wants(const Row *row, Cell cell)
{
    return row->wanted >> cell & 1;
}

static inline bool row_has(const Row *row, Cell cell)
{
    return cell_is_text(cell) ? row->text[cell]->len > 0 : row->present >> cell & 1;
}

static inline void row_set(Row *row, Cell cell, uint64_t number)
{
    row->number[cell] = (int64_t)number;
    row->present |= UINT32_C(1) << cell;
}

/* Sets the retained, native and share cells. */
void row_set_mass(Row *row, const View *view, Mass mass);

/* A cell as people read it, made safe for a terminal. */
void row_append_cell(const Row *row, Cell cell, bool ascii, GString *out);

/* A string that is valid UTF-8 whatever the text holds. */
json_t *json_of_text(const char *text);

#endif
