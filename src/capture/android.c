#include "capture/android.h"

#include "capture/bridge.h"
#include "capture/meter.h"
#include "capture/remote.h"

#include <inttypes.h>
#include <string.h>

enum { ANDROID_10 = 29, ANDROID_11 = 30, ANDROID_12 = 31 };
enum { SAMPLE_SECONDS = 30, OLD_DUMP_SECONDS = 20, BUFFER_KB = 256 * 1024, SAMPLING_BYTES = 4096 };

static const Complaint dumpheap_complaints[] = {
    {"not debuggable", "the app is not debuggable: install a debug build, or use --perfetto"},
    {"Unknown process", "the app ended before it could be dumped: start it again"},
    {0},
};

static bool write_hprof(const Capture *capture, const char *path, GError **error)
{
    g_autofree char *command = g_strdup_printf("am dumpheap -g %u %s", capture->pid, path);
    g_auto(Answer) answer =
        bridge_shell_with(capture, command, false, (Patience){capture_dump_limit(capture)}, error);
    if (!answer.output)
        return false;
    if (answer.status != 0 || strstr(answer.output, "Exception") || strstr(answer.output, "Error:"))
        return bridge_fail(dumpheap_complaints, answer.output, "am dumpheap failed: try --perfetto", error);
    return true;
}

static unsigned trace_seconds(const CaptureRequest *request, unsigned level)
{
    if (android_records(request))
        return request->for_seconds ? request->for_seconds : SAMPLE_SECONDS;
    /* From Android 12 on, a trace that is stopped waits for the dump that is under way. */
    return level >= ANDROID_12 ? 1 : OLD_DUMP_SECONDS;
}

/* One line of Perfetto's text format. It names the app by its pid, and holds no single quote. */
static char *trace_config(const Capture *capture, unsigned level)
{
    const CaptureRequest *request = capture->request;
    GString *config = g_string_new(NULL);
    g_string_append_printf(config, "buffers { size_kb: %d } duration_ms: %" PRIu64 " ", BUFFER_KB,
                           trace_seconds(request, level) * UINT64_C(1000));
    if (android_records(request))
        g_string_append(config, "write_into_file: true ");
    if (level >= ANDROID_12)
        g_string_append_printf(config, "data_source_stop_timeout_ms: %" PRIu64 " ",
                               capture_dump_limit(capture) * UINT64_C(1000));
    const char *source = request->sample ? "heapprofd" : "java_hprof";
    g_string_append_printf(config, "data_sources { config { name: \"android.%s\" %s_config { pid: %u ",
                           source, source, capture->pid);
    if (request->sample)
        g_string_append_printf(config, "sampling_interval_bytes: %d ", SAMPLING_BYTES);
    if (request->sample && level >= ANDROID_12)
        g_string_append(config, "heaps: \"libc.malloc\" heaps: \"com.android.art\" ");
    uint64_t interval = request->every_seconds * UINT64_C(1000);
    if (interval > 0)
        g_string_append_printf(
            config, "continuous_dump_config { dump_phase_ms: %" PRIu64 " dump_interval_ms: %" PRIu64 " } ",
            interval, interval);
    return g_string_free(g_string_append(config, "} } }"), false);
}

static bool show_meter(void *context)
{
    /* The recording is worth having even if the app ends, and has its own time limit. */
    if (meter_due(context))
        meter_read(context, NULL);
    return false;
}

static bool write_trace(const Capture *capture, const char *path, GError **error)
{
    const CaptureRequest *request = capture->request;
    g_auto(Answer) version = bridge_shell(capture, error, "getprop ro.build.version.sdk");
    if (!version.output)
        return false;
    unsigned level = (unsigned)g_ascii_strtoull(version.output, NULL, 10);
    if (level > 0 && level < (request->sample ? ANDROID_10 : ANDROID_11))
        return failure(error, "%s: leave it out for an HPROF dump",
                       request->sample ? "--sample needs Android 10" : "--perfetto needs Android 11");

    unsigned seconds = trace_seconds(request, level);
    Patience patience = {seconds + capture_dump_limit(capture)};
    Meter meter = {0};
    if (android_records(request)) {
        meter = meter_start(capture, seconds);
        patience = (Patience){patience.seconds, show_meter, &meter};
    }
    /* In the foreground, so that the recording ends when adb does. */
    g_autofree char *config = trace_config(capture, level);
    g_autofree char *command = g_strdup_printf("echo '%s' | perfetto --txt -c - -o %s", config, path);
    g_auto(Answer) answer = bridge_shell_with(capture, command, false, patience, error);
    return answer.output &&
           (answer.status == 0 ||
            bridge_fail(NULL, answer.output, "perfetto failed: check that tracing is turned on", error));
}

bool android_dump(Capture *capture, const char *label, GError **error)
{
    bool trace = capture->request->perfetto || capture->request->sample;
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = trace ? g_strdup_printf("/data/misc/perfetto-traces/heaptui-%s.pftrace", unique)
                                  : g_strdup_printf("/data/local/tmp/heaptui-%s.hprof", unique);
    g_auto(Pulled) dump = {0};
    bool pulled = (trace ? write_trace(capture, path, error) : write_hprof(capture, path, error)) &&
                  remote_pull(capture, &(RemoteFile){path}, trace ? FILE_LEFT : FILE_AWAITED, &dump, error);
    remote_remove(capture, path);
    return pulled && destination_save(capture, label, &dump, NULL, error);
}
