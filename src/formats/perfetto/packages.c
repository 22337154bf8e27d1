#include "formats/perfetto/packages.h"

#include <glib.h>
#include <string.h>

/* Apps that come with a device lie in folders that are not named after their packages. */
static const char *preinstalled_package(const char *path)
{
    static const struct {
        const char *part, *package;
    } apps[] = {
        {"/SystemUIGoogle.apk", "com.android.systemui"},
        {"/Phonesky.apk", "com.android.vending"},
        {"/Maps.apk", "com.google.android.apps.maps"},
        {"/PrebuiltBugle.apk", "com.google.android.apps.messaging"},
        {"/NexusLauncherRelease.apk", "com.google.android.apps.nexuslauncher"},
        {"/Photos.apk", "com.google.android.apps.photos"},
        {"/WellbeingPrebuilt.apk", "com.google.android.apps.wellbeing"},
        {"DevicePersonalizationPrebuilt", "com.google.android.as"},
        {"MatchMaker", "com.google.android.as"},
        {"DeviceIntelligenceNetworkPrebuilt", "com.google.android.as.oss"},
        {"/PrebuiltGmail.apk", "com.google.android.gm"},
        {"PrebuiltGmsCore", "com.google.android.gms"},
        {"com.google.android.gms", "com.google.android.gms"},
        {"/Velvet.apk", "com.google.android.googlequicksearchbox"},
        {"/LatinIMEGooglePrebuilt.apk", "com.google.android.inputmethod.latin"},
        {"SettingsIntelligenceGooglePrebuilt", "com.google.android.settings.intelligence"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(apps); i++)
        if (strstr(path, apps[i].part))
            return apps[i].package;
    return NULL;
}

/* An installed app lies in /data/app/[~~RANDOM/]PACKAGE-RANDOM/. */
char *package_of_location(const char *path)
{
    const char *folder = strstr(path, "/data/app/");
    if (!folder)
        return g_strdup(preinstalled_package(path));
    folder += strlen("/data/app/");
    if (*folder == '~' && strchr(folder, '/'))
        folder = strchr(folder, '/') + 1;
    size_t length = strcspn(folder, "-/");
    return length > 0 && folder[length] == '-' ? g_strndup(folder, length) : NULL;
}
