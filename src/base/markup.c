#include "base/markup.h"

#include <stdbool.h>
#include <string.h>

void markup_append_markdown(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        /* Some renderers make links of bare addresses and mentions. */
        bool link =
            (*at == ':' && at[1] == '/') || (*at == '.' && at - text >= 3 && strncmp(at - 3, "www", 3) == 0);
        if (*at == '<' || *at == '>' || *at == '&')
            g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            g_string_append_c(link || strchr("\\`*_[]|#~$@!", *at) ? g_string_append_c(out, '\\') : out, *at);
    }
}

void markup_append_fenced(GString *out, const char *language, const char *lines)
{
    size_t longest = 2;
    for (const char *at = lines; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%s%s\n%s%s\n", fence, language, lines, fence);
}

void markup_append_csv(GString *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, ",\";") != NULL;
    g_string_append(out, quoted ? "\"" : "");
    g_string_append(out, first && strchr("=+-@", first) ? "'" : "");
    for (; *text; text++)
        g_string_append_c(*text == '"' ? g_string_append_c(out, '"') : out, *text);
    g_string_append(out, quoted ? "\"" : "");
}

void markup_append_html(GString *out, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(out, escaped);
}
