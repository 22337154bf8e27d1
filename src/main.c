#include "base/fatal.h"
#include "base/text.h"
#include "output/print.h"
#include "tui/tui.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static void report(const GError *error)
{
    g_autoptr(GString) line = g_string_new("heaptui: ");
    if (error_column(error))
        g_string_append_printf(line, "column %zu: ", error_column(error));
    text_append_safe(line, error->message, stream_needs_ascii(stderr));
    fprintf(stderr, "%s\n", line->str);
}

int main(int argc, char **argv)
{
    /* Only the character set comes from the locale, so that no output varies with it. */
    setlocale(LC_CTYPE, "");
    fatal_install();
    json_set_alloc_funcs(g_malloc, g_free);
    Task task = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Session) session = session_new(&task);
    g_auto(Invocation) invocation = {0};
    int status;
    if (!invocation_parse(&invocation, session, argv + MIN(argc, 1), &error))
        status = EXIT_TROUBLE;
    else if (invocation.version)
        status = puts(PACKAGE_STRING) < 0 ? EXIT_TROUBLE : EXIT_DONE;
    else if (isatty(STDOUT_FILENO) && invocation_explores(&invocation, session))
        status = tui_run(session, &invocation, &error) ? EXIT_DONE : EXIT_TROUBLE;
    else
        status = batch_run(session, &invocation, &error);
    if (!error && fflush(stdout) != 0) {
        failure_errno(&error, "standard output");
        status = EXIT_TROUBLE;
    }
    if (error)
        report(error);
    if (invocation.choices)
        print_text(
            &(Printer){stderr, FORMAT_TEXT, SIZE_MAX, .ascii = stream_needs_ascii(stderr), .task = &task},
            invocation.choices);
    return status;
}
