#include "formats/java_names.h"

#include <glib.h>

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

bool java_is_captured(const char *class, const char *field)
{
    return java_is_lambda(class) || g_str_has_prefix(field, "this$") || g_str_has_prefix(field, "val$");
}
