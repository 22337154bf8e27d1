#include "capture/app.h"

#include "capture/bridge.h"

#include <string.h>

/* Of the processes with the app's name, the capture's if it is one of them, else the first; 0 if none. */
static bool find_pid(const Capture *capture, unsigned *pid, GError **error)
{
    g_auto(Answer) answer = bridge_shell(capture, error, "pidof %s", capture->request->app);
    if (!answer.output)
        return false;
    *pid = 0;
    g_auto(GStrv) words = g_strsplit_set(answer.output, " \n", -1);
    for (char **word = words; *word; word++) {
        guint64 number;
        if (!g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT, &number, NULL))
            return bridge_fail(NULL, answer.output, "pidof failed on the device", error);
        if (*pid == 0 || number == capture->pid)
            *pid = (unsigned)number;
    }
    return true;
}

bool app_find(Capture *capture, GError **error)
{
    task_begin(capture->task, "Looking for the app", 0);
    unsigned pid;
    if (!find_pid(capture, &pid, error))
        return false;
    capture->pid = pid;
    return pid != 0 || failure(error, "%s is not running on %s: start it, or check its name with `%s`",
                               capture->request->app, capture->device,
                               capture->platform == PLATFORM_HARMONY ? "hdc shell bm dump -a"
                                                                     : "adb shell pm list packages");
}

bool app_check_alive(const Capture *capture, GError **error)
{
    unsigned pid;
    if (!find_pid(capture, &pid, error))
        return false;
    return pid == capture->pid ||
           failure(error, "%s ended during the capture: start it again%s", capture->request->app,
                   capture->platform == PLATFORM_HARMONY ? ", or try --oom if it ran out of memory" : "");
}

bool app_heap_size(const Capture *capture, uint64_t *bytes, GError **error)
{
    bool harmony = capture->platform == PLATFORM_HARMONY;
    g_auto(Answer) answer =
        bridge_shell(capture, error, "%s %u", harmony ? "hidumper --mem" : "dumpsys meminfo", capture->pid);
    if (!answer.output)
        return false;
    const char *label = harmony ? "ark ts heap" : "Java Heap:", *row = strstr(answer.output, label);
    uint64_t kilobytes = row ? g_ascii_strtoull(row + strlen(label), NULL, 10) : 0;
    *bytes = kilobytes <= UINT32_MAX ? kilobytes * 1024 : 0;
    return *bytes > 0 || app_check_alive(capture, error);
}
