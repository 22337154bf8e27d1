#include "fuzz/samples.h"

#include "support/dart_writer.h"
#include "support/hprof_writer.h"
#include "support/perfetto_writer.h"
#include "support/rawheap_scenes.h"
#include "support/snapshot_writer.h"
#include "support/static_writer.h"
#include "support/support.h"

#include <sys/mman.h>
#include <unistd.h>

enum { OBJECTS = 10 };

static const char *save_text(const char *name, GString *text)
{
    g_autoptr(GString) owned = text;
    return scratch_file(name, owned->str, owned->len);
}

static const char *save_bytes(const char *name, GByteArray *bytes)
{
    g_autoptr(GByteArray) owned = bytes;
    return scratch_file(name, owned->data, owned->len);
}

static const char *write_sample(Sample sample)
{
    switch (sample) {
    case SAMPLE_RAWHEAP:
        scene_write("demo", 0, (RawheapStyle){.hashes_in_ids = true}, scratch_path("rawheap"), NULL);
        return scratch_path("rawheap");
    case SAMPLE_STATIC_RAWHEAP: {
        g_autoptr(StaticWriter) writer = static_writer_new();
        static_write_app(writer);
        return save_bytes("static", static_writer_finish(writer));
    }
    case SAMPLE_ARK_JSON:
        return save_text("ark", snapshot_sample_ark(false));
    case SAMPLE_V8:
        return save_text("v8", snapshot_sample_v8());
    case SAMPLE_HPROF: {
        g_autoptr(Hprof) hprof = hprof_new("1.0.3", 4);
        hprof_sample(hprof);
        const GByteArray *bytes = hprof_bytes(hprof);
        return scratch_file("hprof", bytes->data, bytes->len);
    }
    case SAMPLE_PERFETTO: {
        Proto *trace = PB_NOTHING;
        perfetto_write_app(trace, OBJECTS, 1);
        return save_text("perfetto", trace);
    }
    default: {
        g_autoptr(DartWriter) writer = dart_writer_new();
        dart_write_app(writer, OBJECTS);
        return save_bytes("dart", dart_writer_finish(writer, true));
    }
    }
}

const char *sample_path(Sample sample)
{
    static const char *paths[SAMPLES];
    if (!paths[sample])
        paths[sample] = write_sample(sample);
    return paths[sample];
}

const char *memory_file(Bytes bytes)
{
    static int descriptor;
    static char path[32];
    if (!*path)
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor = memfd_create("input", MFD_CLOEXEC));
    if (pwrite(descriptor, bytes.data, bytes.size, 0) != (ssize_t)bytes.size ||
        ftruncate(descriptor, (off_t)bytes.size) != 0)
        g_error("cannot write the input");
    return path;
}

void check_field_counts(const Heap *heap)
{
    enum { MOST_FIELDS = 1 << 22 };
    for (Object object = 0; object < heap->count; object++)
        for (int raw = 0; raw < 2; raw++)
            if (heap_fields(heap, object, raw, 0, 0, NULL) > MOST_FIELDS)
                g_error("object %u has more fields than its file could hold", object);
}
