/* The explorer's state, shared by its parts. All of it belongs to the thread that draws. While a job runs,
 * the session is the job's, so drawing never looks at the session. */
#ifndef HEAPTUI_TUI_EXPLORER_H
#define HEAPTUI_TUI_EXPLORER_H

#include "commands/command.h"
#include "commands/progress.h"
#include "tui/pane.h"

typedef enum { PANE_VIEW, PANE_RETAINERS, PANE_PROPERTIES, PANES } PaneId;

/* The keys 1 to 9. */
enum { TABS = 9 };

/* One stop in the history. */
typedef struct {
    Pane panes[PANES];
    PaneId focus;
    Object subject;      /* of the retainers */
    Object under_cursor; /* in the view, when the subject was chosen */
    const char *command; /* that made the view */
} Place;

typedef struct Prompt Prompt;

typedef struct {
    Session *session;
    GPtrArray *places;
    size_t current;
    GArray *keys; /* typed and not yet handled */
    bool quitting;

    /* What the screen shows besides the panes. */
    State *state;
    const char *opening; /* the file, until there is a state */
    GArray *bindings;
    Theme theme;
    int view_height, retainers_width; /* in hundredths */
    bool maximised;
    GString *message;
    bool message_is_error;
    const char *prompt_lead; /* while the prompt is open */
    GString *prompt_text;
    size_t prompt_cursor; /* in bytes */
    Area tabs[TABS + 1];  /* by their digits, when last drawn */

    Prompt *prompt;
    char *search;

    /* The job that is running. */
    Progress progress;
    bool working;        /* for longer than a frame */
    bool shows_progress; /* for longer still */
    int job_pipe[2];
    const char *const *_Atomic choices; /* while the job waits for the user to choose */
    GAsyncQueue *answers;
} Explorer;

/* NULL until something is open. */
static inline Place *explorer_place(const Explorer *explorer)
{
    return explorer->places->len ? explorer->places->pdata[explorer->current] : NULL;
}

static inline Pane *explorer_pane(const Explorer *explorer)
{
    return &explorer_place(explorer)->panes[explorer_place(explorer)->focus];
}

/* One must be waiting. */
static inline Key explorer_next_key(Explorer *explorer)
{
    Key key = g_array_index(explorer->keys, Key, 0);
    g_array_remove_index(explorer->keys, 0);
    return key;
}

static inline const View *place_view(const Place *place)
{
    return place->panes[PANE_VIEW].listing->view;
}

/* screen.c */
void screen_draw(Explorer *explorer);

/* bars.c */
void bars_draw_header(const Explorer *explorer);
void bars_draw_tabs(Explorer *explorer);
void bars_draw_keys(const Explorer *explorer);

/* status.c. A message stays until the next key. */
void status_say(Explorer *explorer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void status_complain(Explorer *explorer, const GError *error);
void status_clear(Explorer *explorer);
void status_draw(Explorer *explorer);

/* job.c */
typedef enum {
    JOB_WAITED_FOR, /* keys wait their turn, and Esc cancels */
    JOB_ALONGSIDE,  /* the same, but keys that move the cursor act at once */
    JOB_YIELDING,   /* any key cancels */
} JobManner;

/* Runs a function on another thread, and meanwhile keeps the screen alive. False if it was cancelled. */
bool job_run(Explorer *explorer, void (*function)(void *), void *context, JobManner manner);

/* For a job to ask and tell the user; they have the forms that a CaptureRequest takes. */
void job_report(void *explorer, const char *line);
int job_ask(void *context, const char *question, const char *const *choices);

/* Of the choices of a question, which may be NULL, as many as have a digit to answer with. */
int job_choice_count(const char *const *choices);

/* places.c */
void place_free(void *item);

/* Takes in what the last command changed: the state, the theme and the keys. */
void explorer_take_session(Explorer *explorer);

/* Runs a command that is no action, and shows what comes of it. */
bool places_call(Explorer *explorer, CommandCall *call, JobManner manner, GError **error);

/* Goes to another place of the history, and brings it up to date. */
void places_go(Explorer *explorer, size_t place);

/* Forgets the current place, which is not the first, and those after it. */
void places_close(Explorer *explorer);

/* Returns to a view that this command made with no arguments, as it was left. False if there is none, or if
 * it is on show. */
bool places_revisit(Explorer *explorer, const char *command);

/* follow.c. Whether the view's rows are objects, for the other two panes to follow. */
bool place_has_objects(const Place *place);

void follow_cursor(Explorer *explorer, JobManner manner);
void follow_next_path(Explorer *explorer);

/* actions.c */
bool explorer_run_line(Explorer *explorer, const char *line, JobManner manner, GError **error);

/* keys.c */
void keys_press(Explorer *explorer, Key key);

/* Whether the key quits, or closes a view while there is none. */
bool keys_would_quit(Explorer *explorer, int code);

/* Handles the waiting keys up to the first that does more than move the cursor. False if there were none. */
bool keys_move_cursor(Explorer *explorer);

/* prompt.c. It must be made before the terminal is taken, and freed after. */
Prompt *prompt_new(Explorer *explorer, GError **error);
void prompt_free(Prompt *prompt);

/* The line typed, or NULL if cancelled. `cursor` counts characters, and SIZE_MAX is the end. */
char *prompt_read(Prompt *prompt, const char *lead, const char *initial, size_t cursor);

#endif
