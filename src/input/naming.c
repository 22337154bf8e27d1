#include "input/naming.h"

#include <stdint.h>
#include <string.h>

/* Between a dump and its list, which one command writes one after the other. */
enum { MOST_MILLISECONDS_APART = 60 * 1000 };

char *naming_stem(const char *name)
{
    static const char *const extensions[] = {".gz",      ".zst",          ".xz",         ".bz2",  ".zip",
                                             ".tgz",     ".tar",          ".log",        ".json", ".txt",
                                             ".rawheap", ".heapsnapshot", ".jsleaklist", NULL};
    char *stem = g_ascii_strdown(name, -1);
    for (char *dot; (dot = strrchr(stem, '.')) && g_strv_contains(extensions, dot);)
        *dot = '\0';
    return stem;
}

static const char *base_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

bool naming_suggests_list(const char *name)
{
    return strcasestr(base_name(name), "leaklist") != NULL;
}

typedef struct {
    const char *name;
    bool is_list, of_worker;
    uint64_t process, time;
} Stamp;

/* [hidumper-]jsheap-PID-TID-MS or [hidumper-]leaklist-PID-MS */
static bool read_stamp(const char *name, Stamp *stamp)
{
    const char *at = base_name(name);
    at += g_ascii_strncasecmp(at, "hidumper-", 9) == 0 ? 9 : 0;
    bool is_list = g_ascii_strncasecmp(at, "leaklist-", 9) == 0;
    if (!is_list && g_ascii_strncasecmp(at, "jsheap-", 7) != 0)
        return false;
    uint64_t numbers[3];
    size_t count = 0;
    for (char *next = strchr(at, '-'); count < 3 && next[0] == '-' && g_ascii_isdigit(next[1]);)
        numbers[count++] = g_ascii_strtoull(next + 1, &next, 10);
    if (count < 2)
        return false;
    *stamp = (Stamp){name, is_list, count == 3 && numbers[1] != numbers[0], numbers[0], numbers[count - 1]};
    return true;
}

bool naming_from_hidumper(const char *name)
{
    return read_stamp(name, &(Stamp){0});
}

char *naming_static_half(const char *dump)
{
    Stamp stamp;
    if (!read_stamp(dump, &stamp) || stamp.is_list)
        return NULL;
    g_autofree char *name = g_strdup_printf("%.*sstatic_jsheap-%ju-%ju", (int)(base_name(dump) - dump), dump,
                                            (uintmax_t)stamp.process, (uintmax_t)stamp.time);
    return naming_stem(name);
}

#define NO_PAIR UINT64_MAX

/* Lower for a likelier pair. The watcher runs on the main thread, so a worker's dump comes after any other.
 */
static uint64_t distance(const Stamp *dump, const Stamp *list)
{
    size_t folder = (size_t)(base_name(dump->name) - dump->name);
    uint64_t apart = MAX(dump->time, list->time) - MIN(dump->time, list->time);
    if (dump->is_list || !list->is_list || dump->process != list->process ||
        apart > MOST_MILLISECONDS_APART || (size_t)(base_name(list->name) - list->name) != folder ||
        strncmp(dump->name, list->name, folder) != 0)
        return NO_PAIR;
    return apart + (dump->of_worker ? MOST_MILLISECONDS_APART + 1 : 0);
}

static bool same_stem(const char *left_name, const char *right_name)
{
    g_autofree char *left = naming_stem(left_name), *right = naming_stem(right_name);
    return g_str_equal(left, right);
}

bool naming_hidumper_pair(const char *dump_name, const char *list_name, const GPtrArray *others)
{
    Stamp dump, list, other;
    if (!read_stamp(dump_name, &dump) || !read_stamp(list_name, &list) || distance(&dump, &list) == NO_PAIR)
        return false;
    for (size_t i = 0; i < others->len; i++)
        if (read_stamp(others->pdata[i], &other) &&
            MIN(distance(&other, &list), distance(&dump, &other)) <= distance(&dump, &list) &&
            !same_stem(other.name, other.is_list ? list_name : dump_name))
            return false;
    return true;
}
