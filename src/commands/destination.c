/* Where output goes, and the commands that write files. A file appears whole or not at all, and never in the
 * place of an input. */
#include "commands/handlers.h"

#include "formats/snapshot/write.h"
#include "output/print.h"
#include "views/views.h"

#include <langinfo.h>
#include <stdlib.h>
#include <unistd.h>

enum { READABLE_ROWS = 50, READABLE_INNER_ROWS = 12, REPORTED_ROWS = 500 };

static bool is_same_file(const struct stat *status, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

static bool is_among(const struct stat *status, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_same_file(status, paths[i]))
            return true;
    return false;
}

static bool is_an_input(const Session *session, const struct stat *status)
{
    const Settings *settings = &session->settings;
    for (size_t i = 0; session->inputs && i < session->inputs->len; i++) {
        const Input *input = session->inputs->pdata[i];
        if (is_same_file(status, input->path) || is_same_file(status, input->leak_list))
            return true;
    }
    return is_among(status, (const char *const *)session->operands->pdata, session->operands->len) ||
           is_among(
               status,
               (const char *[]){settings->leak_list, settings->baseline, settings->metadata, "/dev/stdin"},
               4) ||
           is_among(status, settings->source_maps, MOST_PATHS_IN_LIST) ||
           is_among(status, settings->name_caches, MOST_PATHS_IN_LIST) ||
           is_among(status, settings->mappings, MOST_PATHS_IN_LIST);
}

typedef struct {
    const char *name;
    Draft *draft; /* NULL for standard output, a device or a pipe */
    FILE *file;
} Destination;

static void destination_clear(Destination *destination)
{
    if (destination->file && destination->file != stdout)
        fclose(destination->file);
    draft_free(destination->draft);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

static bool destination_open(Destination *destination, const Session *session, const char *path,
                             GError **error)
{
    if (!path || g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout")) {
        *destination = (Destination){"standard output", NULL, stdout};
        return !session->interactive || failure(error, "give a file to write to");
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    destination->name = path;
    if (exists && S_ISREG(status.st_mode) && is_an_input(session, &status))
        return failure(error, "%s: is an input, and will not be written over", path);
    if (exists && !S_ISREG(status.st_mode)) {
        destination->file = fopen(path, "we");
    } else {
        g_autofree char *resolved = realpath(path, NULL);
        if (!(destination->draft = draft_new(resolved ? resolved : path, error)))
            return false;
        destination->file = fdopen(dup(destination->draft->descriptor), "w");
    }
    return destination->file || failure_errno(error, path);
}

static bool destination_close(Destination *destination, const Task *task, GError **error)
{
    if (fflush(destination->file) != 0 || ferror(destination->file))
        return failure_errno(error, destination->name);
    return task_check(task, error) && (!destination->draft || draft_publish(destination->draft, true, error));
}

/* The name of the format, from the option or the output's extension; else `usual`. */
static const char *format_name(const Settings *settings, const char *usual)
{
    static const char *const extensions[][2] = {
        {".json", "json"}, {".csv", "csv"},  {".md", "markdown"},   {".markdown", "markdown"},
        {".html", "html"}, {".htm", "html"}, {".folded", "folded"}, {".heapsnapshot", "heapsnapshot"}};
    const char *extension = settings->output ? strrchr(settings->output, '.') : NULL;
    for (size_t i = 0; !settings->format && extension && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(extension, extensions[i][0]) == 0)
            return extensions[i][1];
    return settings->format ? settings->format : usual;
}

static bool make_printer(Printer *printer, const Session *session, const Settings *settings,
                         const char *format, GError **error)
{
    static const char *const names[] = {"text", "json", "csv", "markdown", "html", "folded"};
    *printer = (Printer){.limit = SIZE_MAX,
                         .task = session->task,
                         .ascii = !settings->output && isatty(STDOUT_FILENO) &&
                                  !g_str_equal(nl_langinfo(CODESET), "UTF-8")};
    while (!g_str_equal(format, names[printer->format]))
        if (++printer->format == G_N_ELEMENTS(names))
            return failure(error, "only `export` writes a heapsnapshot");
    if (settings->limit != UNSET && settings->limit > 0)
        printer->limit = settings->limit;
    printer->inner_limit = printer->limit;
    if (settings->limit == UNSET && printer->format == FORMAT_TEXT)
        printer->limit = READABLE_ROWS, printer->inner_limit = READABLE_INNER_ROWS;
    return true;
}

/* With a title, as one report. */
static bool print_all(const Session *session, const Settings *settings, const char *format, const char *title,
                      const GPtrArray *listings, GError **error)
{
    Printer printer;
    g_auto(Destination) destination = {0};
    if (!make_printer(&printer, session, settings, format, error))
        return false;
    for (size_t i = 0; printer.format == FORMAT_FOLDED && i < listings->len; i++)
        if (!((const Listing *)listings->pdata[i])->view->breakdown)
            return failure(error, "only flame, chains and calls can be written as folded stacks");
    if (!destination_open(&destination, session, settings->output, error))
        return false;
    printer.file = destination.file;
    if (title || printer.format == FORMAT_HTML)
        print_report(&printer, title ? title : "heaptui", listings);
    for (size_t i = 0; !title && printer.format != FORMAT_HTML && i < listings->len; i++) {
        fputs(i > 0 && printer.format != FORMAT_JSON ? "\n" : "", printer.file);
        print_listing(&printer, listings->pdata[i]);
    }
    return destination_close(&destination, session->task, error);
}

bool print_to_destination(const Session *session, const Settings *settings, const GPtrArray *listings,
                          GError **error)
{
    return print_all(session, settings, format_name(settings, "text"), NULL, listings, error);
}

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
    if (!call->words[0] || !session->shown)
        return session->shown ? call_usage(call, error) : failure(error, "there is no view to write yet");
    g_autoptr(GPtrArray) listings = g_ptr_array_new();
    g_ptr_array_add(listings, (void *)session->shown);
    call->settings.limit = call->settings.limit == UNSET ? 0 : call->settings.limit;
    return take_output(session, call, error) &&
           print_to_destination(session, &call->settings, listings, error);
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
    const char *format = format_name(&call->settings, "html");
    if (!g_str_equal(format, "html") && !g_str_equal(format, "markdown"))
        return failure(error, "a report is html or markdown");
    Request plain = request_for(session, call);
    plain.printing = true;
    plain.sort = plain.group = NULL;
    Request leaks = plain, causes = plain, heaviest = plain;
    leaks.routes = true;
    causes.group = "cause";
    heaviest.filter = "reachable";
    bool objects = heap_has(state->heap, HAS_OBJECTS), leaking = state->findings->member_count > 0;
    g_autoptr(GPtrArray) sections = listings_new();
    g_autofree char *title = g_strconcat("Heap report: ", state->title, NULL);
    call->settings.limit = call->settings.limit == UNSET ? REPORTED_ROWS : call->settings.limit;
    return add_section(session, sections, summary_view, plain, NULL, error) &&
           add_section(session, sections, objects ? leaks_view : calls_view, leaks, NULL, error) &&
           (!leaking || (add_section(session, sections, leaks_view, causes, NULL, error) &&
                         add_section(session, sections, chains_view, plain, NULL, error))) &&
           (!objects || add_section(session, sections, chains_view, heaviest, "Heaviest chains", error)) &&
           (!objects || !state->earlier->len ||
            add_section(session, sections, diff_view, plain, NULL, error)) &&
           print_all(session, &call->settings, format, title, sections, error);
}

bool run_export(Session *session, CommandCall *call, GError **error)
{
    const State *state = take_output(session, call, error) ? session_state(session, error) : NULL;
    if (!state)
        return false;
    const char *format =
        format_name(&call->settings, heap_has(state->heap, HAS_OBJECTS) ? "heapsnapshot" : "folded");
    if (g_str_equal(format, "folded")) {
        g_autoptr(GPtrArray) flame = listings_new();
        return add_section(session, flame, flame_view, request_for(session, call), NULL, error) &&
               print_all(session, &call->settings, format, NULL, flame, error);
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
