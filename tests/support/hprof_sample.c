#include "support/hprof_writer.h"

void hprof_android_classes(Hprof *hprof)
{
    static const char *const classes[][3] = {
        {"android.content.ContextWrapper", NULL, "LmBase"},
        {"android.app.Activity", "android.content.ContextWrapper", "ZmDestroyed LmDecor"},
        {"android.app.Application", "android.content.ContextWrapper", ""},
        {"android.app.Service", "android.content.ContextWrapper", ""},
        {"android.app.ActivityThread", NULL, "LmServices"},
        {"android.util.ArrayMap", NULL, "LmArray ImSize"},
        {"android.view.View", NULL, "LmContext LmParent LmAttachInfo ImWindowAttachCount"},
        {"com.android.internal.policy.DecorView", "android.view.View", ""},
        {"android.view.ViewRootImpl", NULL, "LmContext LmView"},
        {"leakcanary.KeyedWeakReference", "java.lang.ref.WeakReference", "Lkey JretainedUptimeMillis"},
        {"sun.misc.Cleaner", "java.lang.ref.Reference", "Lnext Lthunk"},
        {"libcore.util.NativeAllocationRegistry", NULL, "Jsize"},
        {"libcore.util.NativeAllocationRegistry$CleanerThunk", NULL, "Lthis$0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        hprof_class(hprof, classes[i][0], classes[i][1], classes[i][2]);
}

static uint64_t add_bitmap(Hprof *hprof)
{
    hprof_class(hprof, "android.graphics.Bitmap", NULL, "ImWidth FmDensity");
    uint64_t bitmap = hprof_object(hprof, "android.graphics.Bitmap", {"mWidth", 512});
    uint64_t registry = hprof_object(hprof, "libcore.util.NativeAllocationRegistry", {"size", (1 << 20) + 1});
    uint64_t thunk =
        hprof_object(hprof, "libcore.util.NativeAllocationRegistry$CleanerThunk", {"this$0", registry});
    hprof_root(hprof, 0x8d, hprof_object(hprof, "sun.misc.Cleaner", {"referent", bitmap}, {"thunk", thunk}));
    return bitmap;
}

static void add_activities(Hprof *hprof)
{
    hprof_class(hprof, "shop.CartActivity", "android.app.Activity", "Lbanner");
    hprof_class(hprof, "shop.CartActivity$1", NULL, "Lthis$0");
    hprof_class(hprof, "java.util.ArrayList", NULL, "LelementData Isize");
    uint64_t banner = add_bitmap(hprof);
    uint64_t dead = hprof_object(hprof, "shop.CartActivity", {"mDestroyed", 1}, {"banner", banner});
    hprof_set(hprof, dead, "mDecor", hprof_object(hprof, "android.view.View", {"mContext", dead}));
    uint64_t listener = hprof_object(hprof, "shop.CartActivity$1", {"this$0", dead});
    uint64_t array = hprof_array(hprof, listener, 0, 0);
    hprof_static(hprof, "shop.App", "Llisteners",
                 hprof_object(hprof, "java.util.ArrayList", {"elementData", array}, {"size", 1}));
    hprof_static(hprof, "shop.App", "Lforeground", hprof_object(hprof, "shop.CartActivity", {0}));
}

static void add_services(Hprof *hprof)
{
    hprof_class(hprof, "shop.SyncService", "android.app.Service", "");
    hprof_class(hprof, "java.util.HashMap", NULL, "Ltable Isize");
    hprof_class(hprof, "java.util.HashMap$Node", NULL, "Lkey Lvalue Lnext");
    uint64_t running = hprof_object(hprof, "shop.SyncService", {0});
    uint64_t token = hprof_object(hprof, "java.lang.Object", {0}), pairs = hprof_array(hprof, token, running);
    uint64_t services = hprof_object(hprof, "android.util.ArrayMap", {"mArray", pairs}, {"mSize", 1});
    hprof_root(hprof, 0x01, hprof_object(hprof, "android.app.ActivityThread", {"mServices", services}));

    uint64_t stopped = hprof_object(hprof, "shop.SyncService", {0}), key = hprof_string(hprof, "orders");
    uint64_t node = hprof_object(hprof, "java.util.HashMap$Node", {"key", key}, {"value", stopped});
    uint64_t table = hprof_array(hprof, 0, node);
    hprof_static(hprof, "shop.App", "Ljobs",
                 hprof_object(hprof, "java.util.HashMap", {"table", table}, {"size", 1}));
}

void hprof_sample(Hprof *hprof)
{
    hprof_android_classes(hprof);
    hprof_root(hprof, 0x05, hprof_class(hprof, "shop.App", "android.app.Application", ""));
    hprof_heap(hprof, 'Z');
    hprof_root(hprof, 0x89, hprof_string(hprof, "shared by all apps"));
    hprof_heap(hprof, 'A');
    add_activities(hprof);
    add_services(hprof);
    hprof_class(hprof, "shop.Presenter", NULL, "Lhistory");
    uint64_t history = hprof_primitives(hprof, 'S', "\0\1\0\2", 2);
    uint64_t presenter = hprof_object(hprof, "shop.Presenter", {"history", history});
    hprof_root(hprof, 0x01, hprof_object(hprof, "leakcanary.KeyedWeakReference", {"referent", presenter}));
    hprof_thread(hprof, "worker", "shop.Presenter", "refresh", 42, presenter);
    hprof_end_dump(hprof);
}
