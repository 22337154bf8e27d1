#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    gunichar glyph;
    const char *ascii;
} stand_ins[] = {
    {0x00b7, "-"},  {0x00d7, "x"}, {0x2026, "..."}, {0x203a, ">"}, {0x2190, "<-"}, {0x2191, "^"},
    {0x2192, "->"}, {0x2193, "v"}, {0x2500, "-"},   {0x2502, "|"}, {0x2514, "`"},  {0x251c, "|"},
    {0x252c, "+"},  {0x2534, "+"}, {0x2588, "#"},   {0x258f, "|"}, {0x25b8, "+"},  {0x25be, "-"},
};

static void append_escape(GString *out, gunichar character, bool ascii)
{
    for (size_t i = 0; ascii && i < G_N_ELEMENTS(stand_ins); i++) {
        if (stand_ins[i].glyph == character) {
            g_string_append(out, stand_ins[i].ascii);
            return;
        }
    }
    if (character == '\n' || character == '\t')
        g_string_append(out, character == '\n' ? "\\n" : "\\t");
    else if (character < 0x80)
        g_string_append_printf(out, "\\x%02x", character);
    else
        g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
}

static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void text_append_safe(GString *out, const char *text, bool ascii)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (!ascii && is_harmless(character))
            g_string_append_unichar(out, character);
        else
            append_escape(out, character, ascii);
        text = g_utf8_next_char(text);
    }
}

static size_t first_width(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += first_width(text);
    return width;
}

size_t text_fit(const char *text, size_t cells)
{
    const char *end = text;
    for (size_t width = 0; *end && (width += first_width(end)) <= cells;)
        end = g_utf8_next_char(end);
    return (size_t)(end - text);
}

GPtrArray *text_wrap(const char *text, size_t cells)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    while (*text) {
        size_t length = text_fit(text, cells);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        length = space && space > text ? (size_t)(space - text) : length;
        g_ptr_array_add(lines, g_strndup(text, length));
        text += length + strspn(text + length, " ");
    }
    return lines;
}

Figure figure_count(uint64_t count)
{
    Figure figure = {{0}};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            figure.text[to++] = ',';
        figure.text[to++] = digits[from];
    }
    return figure;
}

Figure figure_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1024;
    Figure figure;
    char number[8];
    g_ascii_formatd(number, sizeof number, unit == 0 || amount >= 99.95 ? "%.0f" : "%.1f", amount);
    snprintf(figure.text, sizeof figure.text, "%s %s", number, units[unit]);
    return figure;
}

void text_append_count(GString *out, uint64_t count)
{
    g_string_append(out, figure_count(count).text);
}

void text_append_size(GString *out, uint64_t bytes)
{
    g_string_append(out, figure_size(bytes).text);
}

void text_append_real(GString *out, double number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], number), NULL) == number)
            break;
    g_string_append(out, text);
}

const char *text_parse_size(const char *text, double *bytes)
{
    static const char units[] = "KMGT";
    char *end;
    if (!g_ascii_isdigit(text[*text == '-']))
        return NULL;
    *bytes = g_ascii_strtod(text, &end);
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    if (unit) {
        *bytes *= (double)(UINT64_C(1024) << 10 * (unit - units));
        end += g_ascii_strncasecmp(end + 1, "iB", 2) == 0 ? 2 : 1;
    }
    return end + (g_ascii_toupper(*end) == 'B');
}

/* Letters added, dropped, replaced, or swapped with a neighbour. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows = strlen(left) + 1, columns = strlen(right) + 1;
    g_autofree size_t *table = g_new0(size_t, rows * columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t *cell = &table[i * columns + j];
            if (i == 0 || j == 0) {
                *cell = i + j;
                continue;
            }
            size_t replaced =
                *(cell - columns - 1) + (g_ascii_tolower(left[i - 1]) != g_ascii_tolower(right[j - 1]));
            *cell = MIN(replaced, MIN(*(cell - 1), *(cell - columns)) + 1);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                *cell = MIN(*cell, *(cell - 2 * columns - 2) + 1);
        }
    }
    return table[rows * columns - 1];
}

const char *text_nearest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t limit = strlen(word) > 4 ? 3 : 2;
    for (; *known; known++) {
        size_t distance = edit_distance(word, *known);
        if (distance < limit) {
            limit = distance;
            nearest = *known;
        }
    }
    return nearest;
}
