#include "tui/paint.h"

#include "base/text.h"

static attr_t paints[PAINTS];

/* Only once a theme has a colour, so that with NO_COLOR not one colour sequence is sent. */
static bool start_colours(void)
{
    return COLORS > 0 || (has_colors() && start_color() == OK && use_default_colors() == OK);
}

void paint_set_theme(const Theme *theme)
{
    for (int paint = 0; paint < PAINTS; paint++) {
        const Style *style = &theme->styles[paint];
        bool rich = tigetnum("colors") == 256;
        short foreground = rich ? style->foreground.rich : style->foreground.basic,
              background = rich ? style->background.rich : style->background.basic;
        bool coloured = (foreground != COLOUR_DEFAULT || background != COLOUR_DEFAULT) && start_colours() &&
                        init_pair((short)(paint + 1), foreground, background) == OK;
        /* What a background would have marked must stand out without one too. */
        bool reverse = style->reverse || (!coloured && style->background.rich != COLOUR_DEFAULT);
        paints[paint] = (coloured ? COLOR_PAIR(paint + 1) : 0) | (style->bold ? A_BOLD : 0) |
                        (style->dim ? A_DIM : 0) | (style->underline ? A_UNDERLINE : 0) |
                        (reverse ? A_REVERSE : 0);
    }
}

static GString *made_safe(const char *text)
{
    GString *safe = g_string_new(NULL);
    text_append_safe(safe, text, terminal_ascii());
    return safe;
}

int paint_width(const char *text)
{
    g_autoptr(GString) safe = made_safe(text);
    return (int)text_width(safe->str);
}

/* The length of the "com.example." before a class's name, or 0 if the text does not start with one. */
static size_t package_length(const char *text)
{
    const char *end = text;
    size_t parts = 0;
    for (size_t part;
         g_ascii_islower(*end) && end[part = strspn(end, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '.';
         parts++)
        end += part + 1;
    return parts >= 2 && g_ascii_isupper(*end) ? (size_t)(end - text) : 0;
}

static void shorten_packages(GString *text)
{
    char *out = text->str;
    for (const char *at = text->str, *end = at; *at; at++) {
        if (at >= end && (out == text->str || strchr(" <(", out[-1])))
            end = at + package_length(at);
        *out++ = *at;
        if (at < end && *at != '.')
            at = strchr(at, '.') - 1;
    }
    g_string_truncate(text, (size_t)(out - text->str));
}

static const char *ellipsis(void)
{
    return terminal_ascii() ? "~" : "…";
}

int paint_text(int row, int column, int width, Paint paint, const char *text)
{
    width = MIN(width, COLS - column);
    if (width <= 0)
        return 0;
    g_autoptr(GString) safe = made_safe(text);
    if (text_width(safe->str) > (size_t)width)
        shorten_packages(safe);
    if (text_width(safe->str) > (size_t)width)
        g_string_append(g_string_truncate(safe, text_fit(safe->str, (size_t)width - 1)), ellipsis());
    attrset((int)paints[paint]);
    mvaddstr(row, column, safe->str);
    return (int)text_width(safe->str);
}

void paint_fill(int row, int column, int width, Paint paint, const char *glyph)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < width; i++)
        g_string_append(line, glyph);
    paint_text(row, column, width, paint, line->str);
}

char *paint_without_middle(const char *text, int width)
{
    GString *safe = made_safe(text);
    size_t whole = text_width(safe->str);
    if (width > 3 && whole > (size_t)width) {
        size_t start = text_fit(safe->str, (size_t)width / 3);
        size_t length = text_fit(safe->str + start, whole - (size_t)width + 2);
        g_string_insert(g_string_erase(safe, (gssize)start, (gssize)length), (gssize)start, ellipsis());
    }
    return g_string_free(safe, false);
}

GPtrArray *paint_wrap(const char *text, int width)
{
    g_autoptr(GString) safe = made_safe(text);
    return text_wrap(safe->str, (size_t)MAX(width, 2));
}

char *paint_wrapped_line(const GPtrArray *lines, size_t line, size_t shown)
{
    bool runs_on = line + 1 == shown && shown < lines->len;
    return g_strjoin(" ", lines->pdata[line], runs_on ? lines->pdata[shown] : NULL, NULL);
}
