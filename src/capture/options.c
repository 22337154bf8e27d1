#include "capture/options.h"

#include "capture/bridge.h"

/* Perfetto counts milliseconds in 32 bits. */
enum { MOST_SECONDS = 7 * 24 * 3600 };

enum { HARMONY = 1 << PLATFORM_HARMONY, ANDROID = 1 << PLATFORM_ANDROID };

/* What an option decides. No two options may decide the same thing. */
enum { THREADS = 1, LEAK_LIST = 2, MOMENT = 4, FORMAT = 8, EVERYTHING = THREADS | LEAK_LIST | MOMENT };

typedef struct {
    const char *name;
    bool given;
    unsigned platforms, decides;
} Option;

static bool is_platform(const CaptureRequest *request, const char *name)
{
    return g_strcmp0(request->platform, name) == 0;
}

static bool check_values(const CaptureRequest *request, GError **error)
{
    if (!request->app || !bridge_is_plain_word(request->app))
        return failure(
            error,
            "\"%s\" is not an app's name: give one such as com.example.app, of letters, digits and "
            ". _ - :",
            request->app ? request->app : "");
    if (request->hdc_server &&
        !g_regex_match_simple("^(?:[\\w:\\[][\\w.:\\]-]*:)?\\d{1,5}\\z", request->hdc_server, G_REGEX_RAW, 0))
        return failure(error, "--hdc-server is PORT or IP:PORT, not \"%s\"", request->hdc_server);
    if (request->output && !*request->output)
        return failure(error, "--output needs the name of a file or folder");
    if (request->for_seconds > MOST_SECONDS || request->timeout_seconds > MOST_SECONDS)
        return failure(error, "--for and --timeout are at most a week, %d seconds", MOST_SECONDS);
    if (request->every_seconds && !request->perfetto && !request->sample)
        return failure(error, "--every needs --perfetto or --sample");
    if (request->every_seconds > request->for_seconds)
        return failure(error, "--every needs --for, with at least as many seconds");
    return true;
}

bool options_check(const CaptureRequest *request, unsigned *platforms, GError **error)
{
    const Option options[] = {
        {"--platform harmony", is_platform(request, "harmony"), HARMONY},
        {"--platform android", is_platform(request, "android"), ANDROID},
        {"--hdc-server", request->hdc_server != NULL, HARMONY},
        {"--thread", request->thread > 0, HARMONY, THREADS},
        {"--whole-process", request->whole_process, HARMONY, THREADS},
        {"--with-leak-list", request->with_leak_list, HARMONY, LEAK_LIST},
        {"--leak-watcher", request->leak_watcher, HARMONY, EVERYTHING},
        {"--oom", request->oom, HARMONY, EVERYTHING},
        {"--for", request->for_seconds > 0, HARMONY | ANDROID, MOMENT},
        {"--perfetto", request->perfetto, ANDROID, FORMAT},
        {"--sample", request->sample, ANDROID, FORMAT},
    };
    const Option *end = options + G_N_ELEMENTS(options);
    *platforms = HARMONY | ANDROID;
    for (const Option *option = options; option < end; option++) {
        if (!option->given)
            continue;
        *platforms &= option->platforms;
        for (const Option *other = option + 1; other < end; other++) {
            bool apart = !(option->platforms & other->platforms);
            if (other->given && (apart || option->decides & other->decides))
                return failure(error, "%s cannot be used with %s%s", option->name, other->name,
                               apart ? ": one is for HarmonyOS and the other for Android" : "");
        }
    }
    return check_values(request, error);
}
