#include "capture/capture.h"

#include "capture/android.h"
#include "capture/app.h"
#include "capture/bridge.h"
#include "capture/destination.h"
#include "capture/devices.h"
#include "capture/harmony.h"
#include "capture/leftovers.h"
#include "capture/meter.h"
#include "capture/options.h"

/* A dump freezes the app, so a new peak has to be well above the last: by a fifth, and by this much. */
enum { LEAST_RISE = 4 << 20 };

enum { NAP_MS = 20 };

static bool is_series(const CaptureRequest *request)
{
    return request->for_seconds > 0 && !android_records(request);
}

static bool take_dump(Capture *capture, const char *label, GError **error)
{
    task_begin(capture->task, "Waiting for the dump", 0);
    capture_report(capture, "Dumping %s on %s", capture->request->app, capture->device);
    return (capture->platform == PLATFORM_HARMONY ? harmony_dump : android_dump)(capture, label, error);
}

/* The earlier peak gives way only once the new one is here, and hands over its name. */
static bool take_peak(Capture *capture, GError **error)
{
    capture->replaces_last = capture->saved->len > 1;
    bool taken = take_dump(capture, "peak", error);
    capture->replaces_last = false;
    return taken;
}

/* Dumps the peaks that come within the time. */
static bool watch(Capture *capture, GError **error)
{
    Meter meter = meter_start(capture, capture->request->for_seconds);
    uint64_t level = 0;
    while (!has_passed(meter.end)) {
        if (!(meter_due(&meter) ? meter_read(&meter, error) : capture_sleep(capture, NAP_MS, error)))
            return false;
        if (level == 0) {
            level = meter.size;
        } else if (meter.size >= level + MAX(level / 5, LEAST_RISE)) {
            level = meter.size;
            if (!take_peak(capture, error))
                return false;
        }
    }
    return true;
}

static bool check_destination(const Capture *capture, GError **error)
{
    if (!is_series(capture->request))
        return destination_check(capture, NULL, error);
    return destination_check(capture, "start", error) && destination_check(capture, "peak", error) &&
           destination_check(capture, "end", error);
}

static bool take_dumps(Capture *capture, GError **error)
{
    const CaptureRequest *request = capture->request;
    if (request->oom)
        return leftovers_pull_oom(capture, error);
    if (request->leak_watcher)
        return leftovers_pull_watcher(capture, error);
    if (!app_find(capture, error))
        return false;
    if (!is_series(request))
        return take_dump(capture, NULL, error);
    return take_dump(capture, "start", error) && watch(capture, error) && take_dump(capture, "end", error);
}

static char *make_title(const char *app)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdelimit(g_strconcat(app, "-", time, NULL), ":", '-');
}

GPtrArray *capture_run(const CaptureRequest *request, Task *task, GError **error)
{
    unsigned platforms;
    if (!options_check(request, &platforms, error))
        return NULL;
    g_auto(Capture) capture = {request, task, .title = make_title(request->app),
                               .saved = g_ptr_array_new_with_free_func(g_free)};
    bool done = check_destination(&capture, error) && devices_choose(&capture, platforms, error) &&
                take_dumps(&capture, error);
    /* The last line must not stay up while the dumps are opened. */
    capture_report(&capture, "%s", "");
    if (done)
        return g_steal_pointer(&capture.saved);
    for (unsigned i = 0; i < capture.saved->len; i++)
        error_add(error, "saved %s", (const char *)capture.saved->pdata[i]);
    return NULL;
}
