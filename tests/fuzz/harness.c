#include "fuzz/harness.h"

#include "commands/handlers.h"
#include "formats/snapshot/write.h"
#include "output/print.h"
#include "support/support.h"
#include "views/views.h"

#include <sys/mman.h>
#include <unistd.h>

/* On average: of a larger heap, only some inputs ask about every object. */
enum { OBJECTS_ASKED_ABOUT = 100 };

enum { STOPS_IN_SHORT_TOUR = 3, PRINTED_ROWS = 12, PRINTED_INNER_ROWS = 4 };

/* @any is an object chosen by the input. Each stop has a session of its own. */
static const char *const tour[] = {
    "summary",
    "leaks --paths",
    "leaks --group cause --show-strings",
    "chains",
    "chains reachable",
    "classes; sort class",
    "classes --group package",
    "dominators",
    "dominators @any",
    "dominators leaked",
    "flame",
    "flame --by paths",
    "calls; calls --bottom-up",
    "roots",
    "strings",
    "objects text ~ /a/ or through(is Object) or root == x or .length > 1",
    "object @any; object @any --raw",
    "object leaked",
    "retainers @any; retainers @any --raw",
    "retainers leaked",
    "paths @any",
    "paths leaked",
    "explain leaked --show-strings",
    "fix",
    "fix @any",
    "cut @any [*]; cut all root @any; leaks; dominators",
    "diff",
    "export",
};

static Task task = {.threads = 1};
static Session *configured;
static FILE *nowhere;
static bool is_thorough;
static uint64_t choices;

void harness_prepare(bool thorough)
{
    is_thorough = thorough;
    g_setenv("XDG_CONFIG_HOME", scratch_path("config"), true);
    g_setenv("XDG_CACHE_HOME", scratch_path("cache"), true);
    nowhere = fopen("/dev/null", "w");
    configured = session_new(&task);
    if (!nowhere || !config_load(configured, NULL, NULL))
        g_error("cannot set up the harness");
}

void harness_choose(uint64_t seed)
{
    choices = seed;
}

static size_t choose(size_t count)
{
    choices = choices * UINT64_C(6364136223846793005) + 1;
    return (choices >> 33) % count;
}

Session *harness_session(void)
{
    Session *session = session_new(&task);
    session->settings.threads = 1;
    session->settings.no_cache = true;
    for (size_t i = 0; i < configured->rules->len; i++)
        g_ptr_array_add(session->rules, rule_ref(configured->rules->pdata[i]));
    return session;
}

bool harness_open(Session *session, const char *path, unsigned dump, const char *cache)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    Input input = {.title = "dump", .path = (char *)path};
    g_ptr_array_add(inputs, g_memdup2(&input, sizeof input));
    g_autoptr(GError) error = NULL;
    State *state = session_load(session, inputs, 0, dump, cache, &error);
    if (!state && !(error && *error->message))
        g_error("a dump was refused without a reason");
    if (state)
        session_adopt(session, state);
    return state != NULL;
}

Session *harness_session_on(Sample sample)
{
    static State *states[SAMPLES];
    Session *session = harness_session();
    if (states[sample])
        session_adopt(session, state_ref(states[sample]));
    else if (harness_open(session, sample_path(sample), 0, NULL))
        states[sample] = state_ref(session->state);
    else
        g_error("a sample does not load");
    return session;
}

static bool is_harmless(const Command *command)
{
    static CommandFunction *const harmless[] = {
        run_view, run_object_view, run_dominators, run_goto,      run_fix,         run_filter,
        run_sort, run_group,       run_mark,       run_cut,       run_uncut,       run_set,
        run_help, run_setting,     run_bind,       run_leak_rule, run_ignore_leak, run_completion};
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (command->run == harmless[i])
            return true;
    return false;
}

static void print_to_nowhere(const Listing *listing)
{
    for (size_t round = 0; round < (is_thorough ? FORMAT_FOLDED + 1 : 1); round++) {
        Format format = (Format)(is_thorough ? round : choose(FORMAT_FOLDED + 1));
        Printer printer = {.file = nowhere,
                           .format = format,
                           .limit = PRINTED_ROWS,
                           .inner_limit = PRINTED_INNER_ROWS,
                           .ascii = choose(2),
                           .task = &task};
        if (format != FORMAT_FOLDED || listing->view->breakdown)
            print_listing(&printer, listing);
    }
}

void harness_run(Session *session, const char *line)
{
    g_autoptr(GPtrArray) calls = line_parse(line, true, NULL);
    for (size_t i = 0; calls && i < calls->len; i++) {
        CommandCall *call = calls->pdata[i];
        g_autoptr(GError) error = NULL;
        if (!is_harmless(call->command))
            continue;
        if (!call_run(session, call, &error)) {
            if (!error)
                g_error("`%s` failed without a reason", call->command->name);
        } else if (call->listing) {
            print_to_nowhere(call->listing);
            session->shown = call->listing;
        }
    }
    session->shown = NULL;
}

static void export_to_nowhere(const State *state)
{
    Draft draft = {.path = "export", .descriptor = memfd_create("export", MFD_CLOEXEC)};
    if (view_needs_objects(state, NULL))
        snapshot_write(state->heap, &state->graph->refs, &draft, &task, NULL);
    close(draft.descriptor);
}

static void compare_with_itself(Session *session)
{
    g_autoptr(GPtrArray) earlier = states_new();
    g_ptr_array_add(earlier, state_ref(session->state));
    session_adopt(session, state_compare(session->state, earlier, &task, NULL));
    Request request = {.object = NO_OBJECT, .printing = true};
    g_autoptr(Listing) listing = show(session, diff_view, &request, NULL);
    if (listing)
        print_to_nowhere(listing);
}

static void visit(const Session *origin, const char *stop)
{
    g_autoptr(Session) session = harness_session();
    session_adopt(session, state_ref(origin->state));
    session->settings.leak_list = origin->settings.leak_list;
    session->symbols = origin->symbols ? symbols_ref(origin->symbols) : NULL;
    Object count = session->state->heap->count;
    if (count)
        g_hash_table_insert(session->marks, g_strdup("any"), GUINT_TO_POINTER(choose(count)));
    if (g_str_equal(stop, "export"))
        export_to_nowhere(session->state);
    else if (g_str_equal(stop, "diff"))
        compare_with_itself(session);
    else
        harness_run(session, stop);
}

static void take_whole_tour(Session *session)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tour); i++)
        visit(session, tour[i]);
}

void harness_tour(Session *session)
{
    const Heap *heap = session->state->heap;
    if (choose(heap->count / OBJECTS_ASKED_ABOUT + 1) == 0 || is_thorough) {
        exercise_reader(heap);
        check_field_counts(heap);
    }
    /* The stops and their objects are the same in a replay as they were for the fuzzer. */
    bool thorough = is_thorough;
    is_thorough = false;
    for (size_t i = 0; i < STOPS_IN_SHORT_TOUR; i++)
        visit(session, tour[choose(G_N_ELEMENTS(tour))]);
    is_thorough = thorough;
    uint64_t resumed = choices;
    if (thorough)
        take_whole_tour(session);
    choices = resumed;
}
