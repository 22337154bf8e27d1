#include "capture/meter.h"

#include "base/text.h"
#include "capture/app.h"
#include "capture/child.h"

Meter meter_start(const Capture *capture, unsigned seconds)
{
    return (Meter){capture, g_get_monotonic_time(), seconds_from_now(seconds)};
}

bool meter_due(const Meter *meter)
{
    return has_passed(meter->next_reading);
}

bool meter_read(Meter *meter, GError **error)
{
    const Capture *capture = meter->capture;
    bool measured = app_heap_size(capture, &meter->size, error);
    meter->next_reading = seconds_from_now(1);
    if (!measured)
        return false;
    meter->highest = MAX(meter->highest, meter->size);

    gint64 now = MIN(g_get_monotonic_time(), meter->end);
    task_begin(capture->task, "Watching the heap", (uint64_t)(meter->end - meter->start));
    task_advance(capture->task, (uint64_t)(now - meter->start));
    unsigned left = (unsigned)((meter->end - now + G_USEC_PER_SEC / 2) / G_USEC_PER_SEC);
    if (meter->size == 0)
        capture_report(capture, "Heap size unknown, %u s left", left);
    else
        capture_report(capture, "Heap %s, highest %s, %u s left", figure_size(meter->size).text,
                       figure_size(meter->highest).text, left);
    return true;
}
