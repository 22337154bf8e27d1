#include "support/perfetto_checks.h"

#include "formats/formats.h"

const char *save_trace(Proto *trace)
{
    g_autoptr(GString) owned = trace;
    return scratch_file("trace", owned->str, owned->len);
}

Dump *open_trace(Proto *trace, unsigned dump)
{
    Dump *opened = open_dump_with(save_trace(trace), &(LoadOptions){.dump = dump});
    assert_ptr_equal(opened->heap->reader, &perfetto_reader);
    return opened;
}

size_t load_damaged_copies(Proto *trace, size_t stride)
{
    static const uint8_t flips[] = {0x01, 0x02, 0x08, 0x80, 0x7f};
    size_t loaded = 0;
    for (size_t at = 0; at < trace->len; at += stride) {
        Proto *copy = g_string_new_len(trace->str, (gssize)trace->len);
        copy->str[at] = (char)(copy->str[at] ^ flips[at / stride % sizeof flips]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Dump) dump =
            dump_open(save_trace(copy), &(LoadOptions){0}, NULL, &(Task){.threads = 1}, &error);
        assert_true(dump || error);
        if (dump)
            exercise_reader(dump->heap);
        loaded += dump != NULL;
    }
    g_string_free(trace, true);
    return loaded;
}
