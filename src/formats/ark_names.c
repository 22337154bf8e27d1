#include "formats/ark_names.h"

/* Cuts a trailing OPEN...CLOSE off the text and returns what it enclosed. */
static char *cut_suffix(char *text, const char *open, char close)
{
    size_t length = strlen(text);
    char *start = length && text[length - 1] == close ? g_strrstr(text, open) : NULL;
    if (!start)
        return NULL;
    text[length - 1] = *start = '\0';
    return start + strlen(open);
}

static char *find_version(char *place)
{
    for (char *at = strchr(place, '@'); at; at = strchr(at + 1, '@'))
        if (g_ascii_isdigit(at[1]) && strchr(at, '/'))
            return at;
    return NULL;
}

/* A bundle's name has dots, where the first folder of a path has none. */
static char *without_bundle(char *place)
{
    size_t first = strcspn(place, "/");
    return place[first] && memchr(place, '.', first) ? place + first + 1 : place;
}

static void parse_app_place(Builder *builder, char *place, const char *module, Class *class)
{
    char *version = find_version(place);
    if (!version) {
        const char *path = without_bundle(place);
        class->file = class->unit = builder_text(builder, path);
        class->package = builder_name(builder, path, strcspn(path, "/"));
        return;
    }
    *version++ = '\0';
    char *path = strchr(version, '/');
    *path++ = '\0';
    const char *package = place[0] != '@' && strchr(place, '/') ? strchr(place, '/') + 1 : place;
    g_autofree char *unit = g_strjoin("|", module ? module : package, package, version, path, NULL);
    g_autofree char *file = g_strconcat(package, "/", path, NULL);
    class->file = builder_text(builder, file);
    class->package = builder_text(builder, package);
    class->unit = builder_text(builder, unit);
}

static void parse_place(Builder *builder, char *place, const char *module, Class *class)
{
    if (strstr(place, "_GLOBAL")) {
        class->origin = ORIGIN_FRAMEWORK;
        class->file = builder_text(builder, strchr(place, ' ') ? strchr(place, ' ') + 1 : place);
    } else {
        class->origin = ORIGIN_APP;
        parse_app_place(builder, place, module, class);
    }
}

/* 5.x: `record Name(line:N)` for a function and `record Name(pathN)` for an object. The record is all that
 * the two have in common, so it stands for the file. */
static char *parse_old_form(Builder *builder, char *text, bool has_line, Class *class)
{
    char *path = has_line ? NULL : cut_suffix(text, "(", ')');
    if (path) {
        size_t digits = strlen(path);
        while (digits > 0 && g_ascii_isdigit(path[digits - 1]))
            digits--;
        class->line = (uint32_t)g_ascii_strtoull(path + digits, NULL, 10);
        path[digits] = '\0';
    }
    char *name = path || has_line ? strrchr(text, ' ') : NULL;
    if (!name)
        return text;
    *name = '\0';
    parse_place(builder, text, NULL, class);
    if (path && class->origin == ORIGIN_APP)
        class->unit = builder_text(builder, path);
    return name + 1;
}

Class ark_parse_name(Builder *builder, const char *text, size_t length)
{
    Class class = {.super = NO_CLASS, .origin = ORIGIN_VM};
    g_autofree char *copy = g_strndup(text, length);
    const char *module = strstr(copy, ")[") ? cut_suffix(copy, "[", ']') : NULL;
    const char *line = cut_suffix(copy, "(line:", ')');
    class.line = line ? (uint32_t)g_ascii_strtoull(line, NULL, 10) : 0;
    char *name = line ? strchr(copy, '#') : NULL;
    if (name) {
        *name++ = '\0';
        parse_place(builder, copy, module, &class);
    } else {
        name = parse_old_form(builder, copy, line != NULL, &class);
    }
    class.name = builder_text(builder, *name ? name : "anonymous");
    return class;
}

Class ark_parse_module(Builder *builder, const char *text, size_t length)
{
    g_autofree char *copy = g_strndup(text, length);
    char *path = strchr(copy, '&') ? strchr(copy, '&') + 1 : without_bundle(copy);
    path[strcspn(path, "&")] = '\0';
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return (Class){.name = builder_text(builder, base),
                   .file = builder_text(builder, path),
                   .super = NO_CLASS,
                   .role = ROLE_MODULE,
                   .origin = strchr(path, '/') ? ORIGIN_APP : ORIGIN_FRAMEWORK};
}

Class ark_module_of_file(Builder *builder, NameId file)
{
    const char *path = builder_name_text(builder, file);
    bool has_extension = g_str_has_suffix(path, ".ts") || g_str_has_suffix(path, ".js");
    return ark_parse_module(builder, path, strlen(path) - (has_extension ? strlen(".ts") : 0));
}

/* A class that ArkUI derives from the app's to observe it. Its instances are named after the app's class. */
static bool is_observed_wrapper(const Builder *builder, const Class *class)
{
    static const char *const wrappers[] = {"JSObject", "observedClass", "ObservedClass", "anonymous", NULL};
    return class->origin == ORIGIN_FRAMEWORK &&
           g_strv_contains(wrappers, builder_name_text(builder, class->name));
}

ClassId ark_derive_class(Builder *builder, const Class *name, ClassId above)
{
    if (!name)
        return above;
    if (above != NO_CLASS) {
        const Class *base = builder_class_at(builder, above);
        if ((name->name == base->name && name->file == base->file) || is_observed_wrapper(builder, name))
            return above;
    }
    Class class = *name;
    class.role = ROLE_INSTANCE;
    class.super = above;
    return builder_class(builder, class);
}
