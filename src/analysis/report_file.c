#include "analysis/report_file.h"

#include "base/json_text.h"
#include "base/mapping.h"

bool report_file_recognise(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    g_autoptr(GString) start = file ? json_text_decode(bytes_slice(file->bytes, 0, 4096)) : NULL;
    return start && g_strchug(start->str)[0] == '{' && !strstr(start->str, "\"snapshot") &&
           (strstr(start->str, "\"schema\"") || strstr(start->str, "\"clusters\""));
}

static bool is_sound(const json_t *report)
{
    size_t i, k;
    const json_t *cluster, *chain;
    json_array_foreach(json_object_get(report, "clusters"), i, cluster) {
        if (!json_is_string(json_object_get(cluster, "class")) ||
            !json_is_array(json_object_get(cluster, "chains")))
            return false;
        json_array_foreach(json_object_get(cluster, "chains"), k, chain)
            if (!json_is_string(json_object_get(chain, "signature")))
                return false;
    }
    return json_is_string(json_object_get(report, "verdict")) &&
           json_is_array(json_object_get(report, "clusters"));
}

json_t *report_file_read(const char *path, GError **error)
{
    g_autoptr(GString) text = json_text_read(path, error);
    json_auto_t *report = text ? json_text_parse(json_text_bytes(text), error) : NULL;
    if (!report)
        return NULL;
    if (json_integer_value(json_object_get(report, "schema")) > JSON_SCHEMA)
        error_set(error, "was written by a later release of heaptui");
    else if (!is_sound(report))
        error_set(error, "is not the output of `heaptui leaks --format json`");
    else
        return g_steal_pointer(&report);
    return NULL;
}
