/* What commands act on: the settings, the dump that is open, and what the user has done to it. One thread
 * uses it at a time. */
#ifndef HEAPTUI_COMMANDS_SESSION_H
#define HEAPTUI_COMMANDS_SESSION_H

#include "capture/capture.h"
#include "commands/settings.h"
#include "commands/theme.h"
#include "views/listing.h"

typedef struct {
    const char *key, *command; /* interned */
} Binding;

/* NULL if the key, which must be interned, is not bound. */
static inline const char *bound_command(const GArray *bindings, const char *key)
{
    for (size_t i = 0; i < bindings->len; i++)
        if (g_array_index(bindings, Binding, i).key == key)
            return g_array_index(bindings, Binding, i).command;
    return NULL;
}

/* What the cursor is on, for commands that are given no object. */
typedef struct {
    Object object;
    Step step;
    int reach;          /* as in Row */
    const char *filter; /* that selects the row's group of leaks; interned, or NULL */
} Focus;

#define NO_FOCUS ((Focus){.object = NO_OBJECT, .step.target = NO_OBJECT})

typedef struct {
    Settings settings;
    Task *task;
    bool interactive;
    int64_t started; /* microseconds since 1970 */
    GPtrArray *rules;
    GArray *bindings;
    GHashTable *ignored; /* by ignore-leak: see views/known.h */
    Theme theme;

    GPtrArray *operands; /* every file that was read as input, to keep output off them; some are NULL */
    GPtrArray *inputs;   /* of the operand that is open, or that one must be picked from */
    State *state;        /* may lag behind the rest: see session_state */
    GPtrArray *cuts;
    const char *filter; /* interned, or NULL */
    GHashTable *marks;  /* name to Object */

    /* Set by whoever runs the commands. */
    const Listing *shown;
    Focus focus;
    CaptureRequest capture; /* only its callbacks are used */

    /* Loaded from the settings. */
    Symbols *symbols;
    size_t maps_loaded, caches_loaded;
    const char *baseline_loaded;
    GHashTable *known;
} Session;

Session *session_new(Task *task);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* The folder, or NULL if there is to be no cache. */
char *session_cache(const Session *session);

/* The premises as they are now, loading any symbols that are new. Nothing in them is to be freed. */
bool session_premises(Session *session, Premises *premises, GError **error);

/* Makes a new state the session's, and forgets the cuts and marks of the old. Takes it over. */
void session_adopt(Session *session, State *state);

bool session_has_dump(const Session *session, GError **error);

/* The state, brought up to date with the settings, the rules and the cuts. It stays the session's. */
const State *session_state(Session *session, GError **error);

/* The same but for the cuts, which may take long to follow. */
const State *session_state_uncut(Session *session, GError **error);

/* session_known.c. Brings `known` up to date with the baseline and the ignored leaks. */
bool session_load_known(Session *session, GError **error);

/* The rest is in session_dumps.c. */

/* Opens one dump of an operand's inputs, without making it the session's. Errors leave out its name. */
State *session_load(Session *session, GPtrArray *inputs, unsigned input, unsigned dump, const char *cache,
                    GError **error);

/* Likewise the one dump of an operand. The open dump, if any, is compared with it, for the filter `new`. */
State *session_load_baseline(Session *session, const char *operand, GError **error);

/* Opens what the user named: a dump, a dump and its leak list, or several dumps to compare, the last being
 * the one explored. If it holds several and none was chosen, `inputs` is set and `must_pick` tells so. */
bool session_open(Session *session, const char *const *operands, bool *must_pick, GError **error);

/* Closes the open dump, and makes those of all the operands the ones to pick from. */
bool session_offer(Session *session, const char *const *operands, GError **error);

/* Opens another dump of the same operand: "2", "2.1", "next" or "previous". */
bool session_pick(Session *session, const char *which, GError **error);

/* Compares the open dump with earlier ones; with none named, with the others of its operand's series. */
bool session_compare(Session *session, const char *const *operands, GError **error);

#endif
