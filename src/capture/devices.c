#include "capture/devices.h"

#include "capture/bridge.h"

#include <string.h>

typedef enum { DEVICE_READY, DEVICE_UNAUTHORISED, DEVICE_FORBIDDEN, DEVICE_OFFLINE } DeviceState;

typedef struct {
    Platform platform;
    DeviceState state;
    char *key, *description;
} Device;

/* How each bridge lists devices. Those in any other state are offline. */
static const struct {
    const char *name, *words[4], *row, *when_empty, *ready, *unauthorised;
} listings[PLATFORM_COUNT] = {
    [PLATFORM_HARMONY] = {"HarmonyOS",
                          {"list", "targets", "-v"},
                          "^(\\w\\S*)\\h+(?:USB|TCP)\\h+(\\w+)(?:\\h+(?!hdc$)(\\S+))?",
                          "[Empty]",
                          "Connected",
                          "Unauthorized"},
    [PLATFORM_ANDROID] = {"Android",
                          {"devices", "-l"},
                          "^(\\w\\S*)\\h+(device|unauthorized|no permissions|offline|authorizing|connecting|"
                          "bootloader|recovery|sideload)(?=\\s|$)(?:.*\\bmodel:(\\S+))?",
                          "List of devices attached",
                          "device",
                          "unauthorized"},
};

static void device_free(void *pointer)
{
    Device *device = pointer;
    g_free(device->key);
    g_free(device->description);
    g_free(device);
}

static Device *device_from_row(Platform platform, const GMatchInfo *row)
{
    g_autofree char *state = g_match_info_fetch(row, 2), *model = g_match_info_fetch(row, 3);
    Device *device = g_new(Device, 1);
    device->platform = platform;
    device->state = g_str_equal(state, listings[platform].ready)          ? DEVICE_READY
                    : g_str_equal(state, listings[platform].unauthorised) ? DEVICE_UNAUTHORISED
                    : g_str_equal(state, "no permissions")                ? DEVICE_FORBIDDEN
                                                                          : DEVICE_OFFLINE;
    device->key = g_match_info_fetch(row, 1);
    bool named = model && *model;
    device->description = g_strdup_printf("%s (%s%s%s)", device->key, listings[platform].name,
                                          named ? ", " : "", named ? model : "");
    return device;
}

static bool list_devices(const Capture *capture, GPtrArray *devices, GError **error)
{
    Platform platform = capture->platform;
    g_autofree char *output =
        bridge_run(capture, listings[platform].words, (Patience){capture_answer_limit(capture)}, error);
    if (!output)
        return false;
    g_autoptr(GRegex) pattern = g_regex_new(listings[platform].row, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) row = NULL;
    /* hdc lists idle serial ports too, and then does not say that there are no devices. */
    if (!g_regex_match(pattern, output, 0, &row) && !strstr(output, listings[platform].when_empty) &&
        !strstr(output, "UART"))
        return bridge_fail(NULL, output, "the devices could not be listed: restart the server of hdc or adb",
                           error);
    for (; g_match_info_matches(row); g_match_info_next(row, NULL))
        g_ptr_array_add(devices, device_from_row(platform, row));
    return true;
}

static const char *missing_bridges(unsigned platforms)
{
    if (platforms == 1U << PLATFORM_HARMONY)
        return "hdc is not on PATH: it is in the toolchains folder of the HarmonyOS SDK";
    if (platforms == 1U << PLATFORM_ANDROID)
        return "adb is not on PATH: it is in the platform-tools folder of the Android SDK";
    return "neither hdc nor adb is on PATH: add the toolchains folder of the HarmonyOS SDK, or the "
           "platform-tools folder of the Android SDK";
}

/* Asks each bridge that is installed. One that fails is no obstacle to another that has the device, so this
 * may both add devices and set the error. */
static void list_all(Capture *capture, unsigned platforms, GPtrArray *devices, GError **error)
{
    bool installed = false;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        g_autofree char *path = g_find_program_in_path(bridge_program(platform));
        if (!path || !(platforms & 1U << platform))
            continue;
        installed = true;
        capture->platform = platform;
        list_devices(capture, devices, *error ? NULL : error);
    }
    if (!installed)
        error_set(error, "%s", missing_bridges(platforms));
}

static char *describe_all(const GPtrArray *devices)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < devices->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", ((const Device *)devices->pdata[i])->description);
    return g_string_free(text, false);
}

static bool use_device(Capture *capture, const Device *device, GError **error)
{
    static const char *const obstacles[] = {
        [DEVICE_UNAUTHORISED] = "is unauthorised: unlock it and accept the prompt on its screen",
        [DEVICE_FORBIDDEN] = "may not be opened by this user: add a udev rule for it",
        [DEVICE_OFFLINE] = "is offline: reconnect it and try again",
    };
    if (device->state != DEVICE_READY)
        return failure(error, "device %s %s", device->key, obstacles[device->state]);
    capture->platform = device->platform;
    capture->device = g_strdup(device->key);
    return true;
}

static bool ask_user(Capture *capture, const GPtrArray *devices, GError **error)
{
    const CaptureRequest *request = capture->request;
    if (!request->choose) {
        g_autofree char *all = describe_all(devices);
        return failure(error, "several devices are connected: name one with --device: %s", all);
    }
    g_autofree const char **choices = g_new0(const char *, devices->len + 1);
    for (unsigned i = 0; i < devices->len; i++)
        choices[i] = ((const Device *)devices->pdata[i])->description;
    int choice = request->choose(request->context, "Capture from which device?", choices);
    if (choice >= 0 && (unsigned)choice < devices->len)
        return use_device(capture, devices->pdata[choice], error);
    g_set_error_literal(error, error_domain(), ERROR_CANCELLED, "cancelled");
    return false;
}

/* Of the devices that fit the name, which may be NULL, those that are nearest to being ready. */
static GPtrArray *find_candidates(const GPtrArray *devices, const char *name)
{
    GPtrArray *candidates = g_ptr_array_new();
    for (DeviceState state = 0; state <= DEVICE_OFFLINE && candidates->len == 0; state++) {
        for (unsigned i = 0; i < devices->len; i++) {
            Device *device = devices->pdata[i];
            if (device->state == state && (!name || g_str_equal(name, device->key)))
                g_ptr_array_add(candidates, device);
        }
    }
    return candidates;
}

bool devices_choose(Capture *capture, unsigned platforms, GError **error)
{
    task_begin(capture->task, "Looking for a device", 0);
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(device_free);
    g_autoptr(GError) listing_error = NULL;
    list_all(capture, platforms, devices, &listing_error);
    if (!task_check(capture->task, error))
        return false;

    const char *name = capture->request->device;
    g_autoptr(GPtrArray) candidates = find_candidates(devices, name);
    if (candidates->len > 0) {
        const Device *first = candidates->pdata[0];
        return candidates->len > 1 && first->state == DEVICE_READY ? ask_user(capture, candidates, error)
                                                                   : use_device(capture, first, error);
    }
    if (listing_error)
        return failure(error, "%s", listing_error->message);
    if (devices->len == 0)
        return failure(error, "no device is connected: plug one in, and turn on USB debugging in its "
                              "developer options");
    g_autofree char *all = describe_all(devices);
    return failure(error, "there is no device %s: give --device one of %s", name, all);
}
