/* The bottom of the screen: a message, the progress of a job, or the prompt. */
#include "tui/explorer.h"

enum { MOST_MESSAGE_LINES = 6 };

void status_say(Explorer *explorer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(explorer->message, format, arguments);
    va_end(arguments);
    explorer->message_is_error = false;
}

void status_complain(Explorer *explorer, const GError *error)
{
    if (error_is_cancellation(error))
        status_say(explorer, "Cancelled.");
    else if (error_column(error))
        status_say(explorer, "column %zu: %s", error_column(error), error->message);
    else
        status_say(explorer, "%s", error->message);
    explorer->message_is_error = !error_is_cancellation(error);
}

void status_clear(Explorer *explorer)
{
    g_string_truncate(explorer->message, 0);
}

static void draw_line_over(int row, Paint paint, const char *text)
{
    paint_fill(row, 0, COLS, PAINT_TEXT, " ");
    paint_text(row, 1, COLS - 2, paint, text);
}

/* Upward from a row, over whatever is there. */
static void draw_message(const Explorer *explorer, int last_row)
{
    g_autoptr(GPtrArray) lines = paint_wrap(explorer->message->str, COLS - 2);
    int count = (int)MIN(lines->len, MOST_MESSAGE_LINES);
    for (int i = 0; i < count; i++) {
        g_autofree char *line = paint_wrapped_line(lines, (size_t)i, (size_t)count);
        draw_line_over(last_row - count + 1 + i, explorer->message_is_error ? PAINT_ERROR : PAINT_HEADING,
                       line);
    }
}

static void draw_progress(Explorer *explorer)
{
    const char *const *choices = explorer->choices;
    int count = job_choice_count(choices);
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_string_printf(line, "%d  %s", i + 1, choices[i]);
        draw_line_over(LINES - 1 - count + i, PAINT_HEADING, line->str);
    }
    progress_append(&explorer->progress, terminal_ascii(), g_string_truncate(line, 0));
    draw_line_over(LINES - 1, PAINT_TEXT,
                   g_string_append(line, count ? "  Type its number, or Esc." : "  Esc cancels.")->str);
}

/* Scrolls sideways to keep the cursor in view, and leaves the terminal's cursor there. */
static void draw_prompt(const Explorer *explorer)
{
    g_autofree char *before = g_strndup(explorer->prompt_text->str, explorer->prompt_cursor);
    size_t skipped = 0;
    while (before[skipped] && paint_width(before + skipped) > COLS - 4)
        skipped = (size_t)(g_utf8_next_char(before + skipped) - before);
    paint_fill(LINES - 1, 0, COLS, PAINT_TEXT, " ");
    paint_text(LINES - 1, 0, 1, PAINT_KEY, explorer->prompt_lead);
    paint_text(LINES - 1, 1, COLS - 2, PAINT_TEXT, explorer->prompt_text->str + skipped);
    move(LINES - 1, 1 + paint_width(before + skipped));
}

void status_draw(Explorer *explorer)
{
    bool taken = explorer->prompt_lead || explorer->shows_progress;
    if (explorer->message->len)
        draw_message(explorer, LINES - 1 - taken);
    else if (explorer_place(explorer) && !taken)
        bars_draw_keys(explorer);
    if (explorer->working)
        paint_text(1, COLS - 1 - paint_width("…"), COLS, PAINT_KEY, "…");
    if (explorer->prompt_lead)
        draw_prompt(explorer);
    else if (explorer->shows_progress)
        draw_progress(explorer);
}
