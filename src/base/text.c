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
    {0x252c, "+"},  {0x2588, "#"}, {0x258f, "|"},   {0x25b8, "+"}, {0x25be, "-"},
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

static size_t edit_distance(const char *left, const char *right)
{
    size_t length = strlen(right);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*left) != g_ascii_tolower(right[j - 1]));
            size_t skipped = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, skipped);
        }
    }
    return row[length];
}

const char *text_nearest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t limit = strlen(word) > 3 ? 3 : 2;
    for (; *known; known++) {
        size_t distance = edit_distance(word, *known);
        if (distance < limit) {
            limit = distance;
            nearest = *known;
        }
    }
    return nearest;
}
