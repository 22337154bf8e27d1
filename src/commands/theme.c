#include "commands/theme.h"

#include "base/embedded.h"
#include "commands/lines.h"

static const char *const roles[PAINTS + 1] = {"text",         "leak",       "suspect",     "faint",
                                              "heading",      "number",     "bar",         "header",
                                              "alert",        "tab",        "tab-current", "rule",
                                              "rule-focused", "columns",    "cursor",      "cursor-unfocused",
                                              "key",          "error",      "flame-app",   "flame-framework",
                                              "flame-vm",     "flame-leak", NULL};

static const char *const colour_names[] = {"default", "black",   "red",  "green", "yellow",
                                           "blue",    "magenta", "cyan", "white", NULL};

static int position_in(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

/* NAME, NUMBER, or NUMBER/NAME where the name serves a terminal of 8 colours. */
static bool parse_colour(const char *word, Colour *colour)
{
    char *end;
    guint64 number = g_ascii_strtoull(word, &end, 10);
    bool numbered = end != word;
    const char *name = word;
    if (numbered && (*end == '/' || !*end))
        name = *end ? end + 1 : "default";
    int named = position_in(colour_names, name);
    short basic = (short)(COLOUR_DEFAULT + named);
    *colour = (Colour){numbered ? (short)number : basic, basic};
    return named >= 0 && number < 256;
}

static bool parse_line(Theme *theme, char *line, GError **error)
{
    char *rest;
    const char *role = strtok_r(line, " \t\r", &rest);
    if (!role || *role == '#')
        return true;
    int paint = position_in(roles, role);
    if (paint < 0)
        return failure(error, "unknown role '%s'", role);
    Style style = {{COLOUR_DEFAULT, COLOUR_DEFAULT}, {COLOUR_DEFAULT, COLOUR_DEFAULT}};
    bool *flags[] = {&style.bold, &style.dim, &style.underline, &style.reverse}, background = false;
    for (const char *word; (word = strtok_r(NULL, " \t\r", &rest)) && *word != '#';) {
        int flag = position_in((const char *[]){"bold", "dim", "underline", "reverse", NULL}, word);
        if (flag >= 0)
            *flags[flag] = true;
        else if (g_ascii_strcasecmp(word, "on") == 0)
            background = true;
        else if (!parse_colour(word, background ? &style.background : &style.foreground))
            return failure(error, "'%s' is no colour or attribute", word);
    }
    theme->styles[paint] = style;
    return true;
}

static bool parse(Theme *theme, char **lines, const char *path, GError **error)
{
    for (size_t i = 0; lines[i]; i++) {
        if (!parse_line(theme, lines[i], error)) {
            g_prefix_error(error, "%s:%zu: ", path, i + 1);
            return false;
        }
    }
    return true;
}

static char *folder_of_themes(bool own)
{
    return own ? g_build_filename(g_get_user_config_dir(), "heaptui", "themes", NULL)
               : g_build_filename(PKGDATADIR, "themes", NULL);
}

static char *find_file(const char *name)
{
    for (int own = 1; own >= 0 && !strchr(name, '/'); own--) {
        g_autofree char *folder = folder_of_themes(own), *path = g_strdup_printf("%s/%s.theme", folder, name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return strchr(name, '/') || g_str_has_suffix(name, ".theme") ? g_strdup(name) : NULL;
}

bool theme_load(Theme *theme, const char *name, GError **error)
{
    g_autofree char *path = find_file(name), *built_in = g_strdup_printf("themes/%s.theme", name);
    if (!path && !embedded_text(built_in))
        return failure(error, "there is no theme '%s'; try dark, light, solarized, high-contrast or mono",
                       name);
    g_auto(GStrv) mono = g_strsplit(embedded_text("themes/mono.theme"), "\n", -1);
    g_auto(GStrv) lines = path ? lines_read(path, error) : g_strsplit(embedded_text(built_in), "\n", -1);
    Theme loaded;
    if (!lines || !parse(&loaded, mono, "mono", error) || !parse(&loaded, lines, path ? path : name, error))
        return false;
    *theme = loaded;
    return true;
}

static void add_name(GPtrArray *names, const char *file)
{
    if (g_str_has_suffix(file, ".theme"))
        g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".theme")));
}

void theme_list(GPtrArray *names)
{
    for (const Embedded *file = embedded_files; file->path; file++)
        add_name(names, strrchr(file->path, '/') + 1);
    for (int own = 0; own < 2; own++) {
        g_autofree char *folder = folder_of_themes(own);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *file; listing && (file = g_dir_read_name(listing));)
            add_name(names, file);
    }
}
