#include "formats/java_names.h"

#include <glib.h>
#include <string.h>

const char *const java_primitives[JAVA_PRIMITIVES] = {"boolean", "char",  "float", "double",
                                                      "byte",    "short", "int",   "long"};

unsigned java_listed(const char *list, const char *name)
{
    if (!strstr(list, name)) /* the quick answer for nearly all */
        return 0;
    size_t wanted = strlen(name);
    for (unsigned position = 1; *list; position++) {
        size_t length = strcspn(list, " ");
        if (length == wanted && memcmp(list, name, length) == 0)
            return position;
        list += length + (list[length] == ' ');
    }
    return 0;
}

Origin java_origin(const char *class)
{
    static const char *const prefixes[] = {
        "java.",        "javax.",  "jdk.",     "sun.",    "com.sun.", "android.", "androidx.",
        "com.android.", "dalvik.", "libcore.", "kotlin.", "kotlinx.", "scala.",   "boolean[",
        "byte[",        "char[",   "short[",   "int[",    "long[",    "float[",   "double["};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(class, prefixes[i]))
            return ORIGIN_FRAMEWORK;
    return ORIGIN_APP;
}

bool java_is_lambda(const char *class)
{
    return (strstr(class, "$$Lambda") || strstr(class, "$$ExternalSyntheticLambda")) && !strchr(class, '[');
}

bool java_is_lasting(const char *class)
{
    return java_listed("java.lang.ClassLoader android.app.Application android.app.ActivityThread "
                       "android.view.inputmethod.InputMethodManager",
                       class) != 0;
}

bool java_is_captured(const char *class, const char *field)
{
    return java_is_lambda(class) || g_str_has_prefix(field, "this$") || g_str_has_prefix(field, "val$");
}
