/* The commands that write files: write, report and export. */
#include "commands/destination.h"
#include "commands/handlers.h"

#include "formats/snapshot/write.h"
#include "views/views.h"

enum { REPORTED_ROWS = 500 };

/* At the prompt, a command's one argument is the file to write. */
static bool take_output(const Session *session, CommandCall *call, GError **error)
{
    if (call->words[0] && (call->words[1] || !setting_apply(setting_find("output", NULL), call->words[0],
                                                            &call->settings, NULL)))
        return call_usage(call, error);
    call->message = session->interactive
                        ? g_strdup_printf("Wrote %s", call->settings.output ? call->settings.output : "")
                        : NULL;
    return true;
}

bool run_write(Session *session, CommandCall *call, GError **error)
{
    if (!session->shown)
        return failure(error, "there is no view to write yet");
    if (!call->words[0])
        return call_usage(call, error);
    call->settings.limit = call->settings.limit == UNSET ? 0 : call->settings.limit;
    return take_output(session, call, error) &&
           destination_print_one(session, &call->settings, session->shown, error);
}

static GPtrArray *listings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)listing_free);
}

static bool add_section(Session *session, GPtrArray *sections, ViewMaker *maker, Request request,
                        const char *title, GError **error)
{
    Listing *listing = show(session, maker, &request, error);
    if (!listing)
        return false;
    if (title) {
        g_free(listing->view->title);
        listing->view->title = g_strdup(title);
    }
    g_ptr_array_add(sections, listing);
    return true;
}

bool run_report(Session *session, CommandCall *call, GError **error)
{
    const State *state = take_output(session, call, error) ? session_state(session, error) : NULL;
    if (!state)
        return false;
    const char *format = destination_format(&call->settings, "html");
    if (!g_str_equal(format, "html") && !g_str_equal(format, "markdown"))
        return failure(error, "a report is html or markdown");
    Request plain = request_for(session, call);
    plain.printing = true;
    plain.sort = plain.group = NULL;
    Request leaks = plain;
    leaks.routes = plain.section = true;
    Request causes = plain, chains = plain, heaviest = plain;
    chains.by_count = true; /* what the members of a box retain together is known only for the rows */
    causes.group = "cause";
    heaviest.filter = "reachable";
    bool objects = heap_has(state->heap, HAS_OBJECTS), leaking = state->findings->member_count > 0;
    g_autoptr(GPtrArray) sections = listings_new();
    g_autofree char *title = g_strconcat("Heap report: ", state->title, NULL);
    call->settings.limit = call->settings.limit == UNSET ? REPORTED_ROWS : call->settings.limit;
    return add_section(session, sections, summary_view, plain, NULL, error) &&
           add_section(session, sections, objects ? leaks_view : calls_view, leaks, NULL, error) &&
           (!leaking || (add_section(session, sections, leaks_view, causes, NULL, error) &&
                         add_section(session, sections, chains_view, chains, NULL, error))) &&
           (!objects || add_section(session, sections, chains_view, heaviest, "Heaviest chains", error)) &&
           (!objects || !state->earlier->len ||
            add_section(session, sections, diff_view, plain, NULL, error)) &&
           destination_print(session, &call->settings, format, title, sections, error);
}

bool run_export(Session *session, CommandCall *call, GError **error)
{
    const State *state = take_output(session, call, error) ? session_state(session, error) : NULL;
    if (!state)
        return false;
    const char *format =
        destination_format(&call->settings, heap_has(state->heap, HAS_OBJECTS) ? "heapsnapshot" : "folded");
    if (g_str_equal(format, "folded")) {
        g_autoptr(GPtrArray) flame = listings_new();
        return add_section(session, flame, flame_view, request_for(session, call), NULL, error) &&
               destination_print(session, &call->settings, format, NULL, flame, error);
    }
    if (!g_str_equal(format, "heapsnapshot") && !g_str_equal(format, "json"))
        return failure(error, "export writes a heapsnapshot or folded stacks");
    g_auto(Destination) destination = {0};
    if (!view_needs_objects(state, error) ||
        !destination_open(&destination, session, call->settings.output, error))
        return false;
    if (!destination.draft)
        return failure(error, "a heapsnapshot must go to a regular file: give one with --output");
    return snapshot_write(state->heap, &state->graph->refs, destination.draft, session->task, error) &&
           destination_close(&destination, session->task, error);
}
