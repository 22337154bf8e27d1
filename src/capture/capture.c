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
enum { LEAST_RISE = 4 << 20, NAP_MS = 20 };

static bool is_series(const CaptureRequest *request)
{
    return request->for_seconds > 0 && !android_records(request);
}

static bool take_dump(Session *session, const char *label, GError **error)
{
    return (session->platform == PLATFORM_HARMONY ? harmony_dump : android_dump)(session, label, error);
}

/* The earlier peak gives way only once the new one is here, and hands over its name. */
static bool take_peak(Session *session, GError **error)
{
    session->replaces_last = session->saved->len > 1;
    bool taken = take_dump(session, "peak", error);
    session->replaces_last = false;
    return taken;
}

/* Dumps the peaks that come within the time. */
static bool watch(Session *session, GError **error)
{
    Meter meter = meter_start(session, session->request->for_seconds);
    uint64_t level = 0;
    while (!has_passed(meter.end)) {
        if (!(meter_due(&meter) ? meter_read(&meter, error) : session_sleep(session, NAP_MS, error)))
            return false;
        if (level == 0) {
            level = meter.size;
        } else if (meter.size >= level + MAX(level / 5, LEAST_RISE)) {
            level = meter.size;
            if (!take_peak(session, error))
                return false;
        }
    }
    return true;
}

static bool check_destination(const Session *session, GError **error)
{
    if (!is_series(session->request))
        return destination_check(session, NULL, error);
    return destination_check(session, "start", error) && destination_check(session, "peak", error) &&
           destination_check(session, "end", error);
}

static bool take_dumps(Session *session, GError **error)
{
    const CaptureRequest *request = session->request;
    if (request->oom)
        return leftovers_pull_oom(session, error);
    if (request->leak_watcher)
        return leftovers_pull_watcher(session, error);
    if (!app_find(session, error))
        return false;
    if (!is_series(request))
        return take_dump(session, NULL, error);
    return take_dump(session, "start", error) && watch(session, error) && take_dump(session, "end", error);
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
    g_auto(Session) session = {request, task, .title = make_title(request->app),
                               .saved = g_ptr_array_new_with_free_func(g_free)};
    if (check_destination(&session, error) && devices_choose(&session, platforms, error) &&
        take_dumps(&session, error))
        return g_steal_pointer(&session.saved);
    for (unsigned i = 0; i < session.saved->len; i++)
        error_add(error, "saved %s", (const char *)session.saved->pdata[i]);
    return NULL;
}
