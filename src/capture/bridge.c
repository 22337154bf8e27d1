#include "capture/bridge.h"

#include <string.h>

#define STATUS_MARK "heaptui-status:"

enum { RETRY_MS = 200, MOST_QUOTED = 200 };

#define UNAUTHORISED "the device does not trust this computer: unlock it and accept the prompt on its screen"
#define GONE "the device is no longer connected: check its cable and try again"
#define OFFLINE "the device is offline: reconnect it and try again"
#define NO_SANDBOX "the app's own files are out of reach: install a debug-signed build, and start it"

static const Complaint bridge_complaints[] = {
    {"Connect server failed", "no hdc server answers: run `hdc start` where the device is plugged in, and "
                              "check the address and tunnel of --hdc-server"},
    {"need connect-key", GONE},
    {"Not match target founded", GONE},
    {"[E001005]", OFFLINE},
    {"[E000001]", "hdc is too old for this device: install the one from a newer SDK"},
    {"[E000002]", UNAUTHORISED},
    {"[E000003]", UNAUTHORISED},
    {"[E000004]", "the connection to the device is still being set up: reconnect it and try again"},
    {"[E007100]", "this needs a debug build of the system: use a development device"},
    {"[E003001]", NO_SANDBOX},
    {"[E005101]", NO_SANDBOX},
    {"[E005102]", "the file is no longer in the app's sandbox: try again"},
    {"device unauthorized", UNAUTHORISED},
    {"device offline", OFFLINE},
    {"no devices/emulators found", GONE},
    {"device '", GONE},
    {"cannot connect to daemon", "no adb server answers: run `adb start-server`"},
    {0},
};

const char *bridge_program(Platform platform)
{
    return platform == PLATFORM_HARMONY ? "hdc" : "adb";
}

bool bridge_is_plain_word(const char *word)
{
    const char *allowed = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-:";
    return (g_ascii_isalnum(word[0]) || word[0] == '_') && word[strspn(word, allowed)] == '\0';
}

char *bridge_run(const Capture *capture, const char *const *words, Patience patience, GError **error)
{
    bool harmony = capture->platform == PLATFORM_HARMONY;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, bridge_program(capture->platform));
    if (harmony && capture->request->hdc_server) {
        g_strv_builder_add(builder, "-s");
        g_strv_builder_add(builder, capture->request->hdc_server);
        /* Or else, with the tunnel down, hdc starts a local server on the tunnel's port. */
        g_strv_builder_add(builder, "-p");
    }
    if (capture->device) {
        g_strv_builder_add(builder, harmony ? "-t" : "-s");
        g_strv_builder_add(builder, capture->device);
    }
    for (; *words; words++)
        g_strv_builder_add(builder, *words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    gint64 deadline = seconds_from_now(capture_answer_limit(capture));
    for (;;) {
        char *output = child_run((const char *const *)arguments, patience, capture->task, error);
        bool connecting = output && strstr(output, "[E000004]");
        if (!connecting || has_passed(deadline))
            return output;
        g_free(output);
        if (!capture_sleep(capture, RETRY_MS, error))
            return NULL;
    }
}

const char *complaint_advice(const Complaint *complaints, const char *output)
{
    for (; complaints && complaints->text; complaints++)
        if (strstr(output, complaints->text))
            return complaints->advice;
    return NULL;
}

bool bridge_fail(const Complaint *complaints, const char *output, const char *failed, GError **error)
{
    const char *advice = complaint_advice(complaints, output);
    if (!advice)
        advice = complaint_advice(bridge_complaints, output);
    if (advice)
        return failure(error, "%s", advice);
    g_autofree char *words = g_strstrip(g_strdelimit(g_strndup(output, MOST_QUOTED), "\n\t", ' '));
    return *words ? failure(error, "%s (%s)", failed, words) : failure(error, "%s", failed);
}

Answer bridge_shell_with(const Capture *capture, const char *command, bool in_sandbox, Patience patience,
                         GError **error)
{
    g_autofree char *marked = g_strconcat(command, "; echo " STATUS_MARK "$?", NULL);
    const char *outside[] = {"shell", marked, NULL};
    const char *inside[] = {"shell", "-b", capture->request->app, marked, NULL};
    g_autofree char *output = bridge_run(capture, in_sandbox ? inside : outside, patience, error);
    if (!output)
        return (Answer){0};
    char *mark = g_strrstr(output, STATUS_MARK);
    if (!mark || !g_ascii_isdigit(mark[strlen(STATUS_MARK)])) {
        bridge_fail(NULL, output, "the device did not finish a command: reconnect it and try again", error);
        return (Answer){0};
    }
    *mark = '\0';
    int status = (int)g_ascii_strtoll(mark + strlen(STATUS_MARK), NULL, 10);
    return (Answer){g_strstrip(g_steal_pointer(&output)), status};
}

Answer bridge_shell(const Capture *capture, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return bridge_shell_with(capture, command, false, (Patience){capture_answer_limit(capture)}, error);
}
