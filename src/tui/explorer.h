/* The explorer's state, shared by its parts. All of it belongs to the thread that draws. While a job runs,
 * the session is the job's, so drawing never looks at the session. */
#ifndef HEAPTUI_TUI_EXPLORER_H
#define HEAPTUI_TUI_EXPLORER_H

#include "commands/command.h"
#include "commands/progress.h"
#include "tui/pane.h"

typedef enum { PANE_VIEW, PANE_RETAINERS, PANE_PROPERTIES, PANES } PaneId;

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
    GArray *bindings;
    Theme theme;
    int view_height, retainers_width; /* in hundredths */
    bool maximised;
    GString *message;
    bool message_is_error;
    const char *prompt_lead; /* while the prompt is open */
    GString *prompt_text;
    size_t prompt_cursor; /* in bytes */
    int tab_ends[10];     /* where each tab ended when last drawn */

    Prompt *prompt;
    char *search;

    /* The job that is running. */
    Progress progress;
    bool shows_progress;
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

/* screen.c */
void screen_draw(Explorer *explorer);
void screen_say(Explorer *explorer, bool is_error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether the view's rows are objects, for the other two panes to follow. */
bool place_has_objects(const Place *place);

/* job.c */
typedef enum {
    JOB_WAITED_FOR, /* keys wait their turn, and Esc cancels */
    JOB_YIELDING,   /* any key cancels */
} JobManner;

/* Runs a function on another thread, and meanwhile keeps the screen alive. False if it was cancelled. */
bool job_run(Explorer *explorer, void (*function)(void *), void *context, JobManner manner);

/* For a job to ask and tell the user; they have the forms that a CaptureRequest takes. */
void job_report(void *explorer, const char *line);
int job_ask(void *explorer, const char *question, const char *const *choices);

/* places.c */
void place_free(void *place);

/* Takes in what the last command changed: the state, the theme and the keys. */
void explorer_take_session(Explorer *explorer);

/* Runs a command that is no action, and shows what comes of it. */
bool explorer_call(Explorer *explorer, CommandCall *call, JobManner manner, GError **error);

/* Goes to another place of the history, and brings it up to date. */
void explorer_go(Explorer *explorer, size_t place);

/* Makes the lower panes follow the cursor. */
void explorer_follow(Explorer *explorer, JobManner manner);
void explorer_next_path(Explorer *explorer);

/* actions.c */
bool explorer_run_line(Explorer *explorer, const char *line, JobManner manner, GError **error);
void explorer_press(Explorer *explorer, Key key);

/* prompt.c. It must be made before the terminal is taken, and freed after. */
Prompt *prompt_new(Explorer *explorer, GError **error);
void prompt_free(Prompt *prompt);

/* The line typed, or NULL if cancelled. `cursor` counts characters, and SIZE_MAX is the end. */
char *prompt_read(Prompt *prompt, const char *lead, const char *initial, size_t cursor);

#endif
