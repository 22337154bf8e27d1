/* Turns releases.txt back into the metadata of one release. */
#include "formats/rawheap/types.h"

#include "base/embedded.h"

const char *const releases[] = {"5.0", "5.1", "6.0", "6.1", "7.0 Beta1", "7.0", "master of August 2026",
                                NULL};

static json_t *describe_type(const char *name, char **words)
{
    json_t *fields = json_array();
    for (char **field = words + 2; *field; field++) {
        size_t length = strcspn(*field, ":");
        json_array_append_new(fields, json_pack("{ss%sI}", "name", *field, length, "offset",
                                                (json_int_t)g_ascii_strtoll(*field + length + 1, NULL, 10)));
    }
    return json_pack("{ss s[s] sI so}", "name", name, "parents", words[0], "end_offset",
                     (json_int_t)g_ascii_strtoll(words[1], NULL, 10), "offsets", fields);
}

json_t *release_metadata(size_t release)
{
    json_t *numbers = json_object(), *types = json_array();
    g_auto(GStrv) lines = g_strsplit(embedded_text("src/formats/rawheap/releases.txt"), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line == '#' || **line == '\0' || (*line)[release] == '.')
            continue;
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        bool abstract = words[1][0] == '(';
        const char *name = g_strstrip(g_strdelimit(words[1], "()", ' '));
        if (!abstract)
            json_object_set_new(numbers, name, json_null());
        if (words[2])
            json_array_append_new(types, describe_type(name, words + 2));
    }
    return json_pack("{so so}", "type_enum", numbers, "type_list", types);
}
