#include "commands/destination.h"

#include "output/print.h"

#include <stdlib.h>
#include <unistd.h>

enum { READABLE_ROWS = 50, READABLE_INNER_ROWS = 12 };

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
    const char *singles[] = {settings->leak_list, settings->baseline, settings->metadata, "/dev/stdin"};
    return is_among(status, (const char *const *)session->operands->pdata, session->operands->len) ||
           is_among(status, singles, G_N_ELEMENTS(singles)) ||
           is_among(status, settings->source_maps, MOST_PATHS_IN_LIST) ||
           is_among(status, settings->name_caches, MOST_PATHS_IN_LIST) ||
           is_among(status, settings->mappings, MOST_PATHS_IN_LIST);
}

void destination_clear(Destination *destination)
{
    if (destination->file && destination->file != stdout)
        fclose(destination->file);
    draft_free(destination->draft);
}

bool destination_open(Destination *destination, const Session *session, const char *path, GError **error)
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

bool destination_close(Destination *destination, const Task *task, GError **error)
{
    if (fflush(destination->file) != 0 || ferror(destination->file))
        return failure_errno(error, destination->name);
    return task_check(task, error) && (!destination->draft || draft_publish(destination->draft, true, error));
}

const char *destination_format(const Settings *settings, const char *usual)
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
    *printer = (Printer){
        .limit = SIZE_MAX, .task = session->task, .ascii = !settings->output && stream_needs_ascii(stdout)};
    while (!g_str_equal(format, names[printer->format]))
        if (++printer->format == G_N_ELEMENTS(names))
            return failure(error, "only `export` writes a heapsnapshot");
    if (settings->limit != UNSET && settings->limit > 0)
        printer->limit = settings->limit;
    printer->inner_limit = printer->limit;
    if (settings->limit == UNSET && printer->format == FORMAT_TEXT) {
        printer->limit = READABLE_ROWS;
        printer->inner_limit = READABLE_INNER_ROWS;
    }
    return true;
}

static void print_in_turn(const Printer *printer, const GPtrArray *listings)
{
    for (size_t i = 0; i < listings->len; i++) {
        if (i > 0 && printer->format != FORMAT_JSON)
            fputc('\n', printer->file);
        print_listing(printer, listings->pdata[i]);
    }
}

bool destination_print(const Session *session, const Settings *settings, const char *format,
                       const char *title, const GPtrArray *listings, GError **error)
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
    printer.titled = listings->len > 1;
    if (title || printer.format == FORMAT_HTML)
        print_report(&printer, title ? title : "heaptui", listings);
    else
        print_in_turn(&printer, listings);
    return destination_close(&destination, session->task, error);
}

bool destination_print_one(const Session *session, const Settings *settings, const Listing *listing,
                           GError **error)
{
    g_autoptr(GPtrArray) listings = g_ptr_array_new();
    g_ptr_array_add(listings, (void *)listing);
    return destination_print(session, settings, destination_format(settings, "text"), NULL, listings, error);
}
