/* Writes a Perfetto trace with a heap graph of at least OBJECTS objects, for benchmarks and as a fuzzing
 * seed. With --series it has an earlier graph of half the size too, in a zlib packet, and two dumps of
 * samples in a zstd packet. */
#include "support/perfetto_writer.h"

#include <stdio.h>

enum { SECOND = 1000000000 };

static Proto *sample(uint64_t stack, uint64_t allocated, uint64_t freed)
{
    return PB_MESSAGE(2, pb_number(1, stack), pb_number(2, allocated * 4096), pb_number(3, freed * 4096),
                      pb_number(5, allocated), pb_number(6, freed));
}

static Proto *profile(uint64_t round)
{
    static const char *const functions[] = {"main", "_ZN4feed5Cache3putEi", "_ZN4feed6decodeEPKc", "malloc"};
    Proto *tables = pb_join(pb_string(17, 1, "libfeed.so"), PB_MESSAGE(19, pb_number(1, 1), PB_LIST(7, 1)),
                            PB_MESSAGE(7, pb_number(1, 1), PB_LIST(2, 1, 2, 4)),
                            PB_MESSAGE(7, pb_number(1, 2), PB_LIST(2, 1, 3, 4)), NULL);
    for (uint64_t id = 1; id <= G_N_ELEMENTS(functions); id++)
        pb_append(tables, pb_join(pb_string(5, id, functions[id - 1]),
                                  PB_MESSAGE(6, pb_number(1, id), pb_number(2, id), pb_number(3, 1)), NULL));
    uint64_t time = (round + 2) * SECOND;
    return PB_PACKET(
        8, time, pb_number(13, 1), pb_nest(12, tables),
        PB_MESSAGE(37, pb_number(7, round - 1),
                   PB_MESSAGE(5, pb_number(1, 4200), pb_number(9, time), pb_text(11, "libc.malloc"),
                              pb_number(12, 4096), sample(1, 100 * round, 0),
                              sample(2, 50 * round, 50 * round - 10))));
}

int main(int argc, char **argv)
{
    bool series = argc == 4 && g_str_equal(argv[1], "--series");
    guint64 objects;
    if (argc != 3 + series || !g_ascii_string_to_unsigned(argv[argc - 2], 10, 1, 200000000, &objects, NULL)) {
        fputs("usage: make-perfetto [--series] OBJECTS FILE\n", stderr);
        return 2;
    }
    g_autoptr(GString) trace = PB_NOTHING;
    if (series) {
        Proto *earlier = PB_NOTHING;
        perfetto_write_app(earlier, objects / 2, SECOND);
        pb_append(trace, pb_compressed(earlier, false));
    }
    perfetto_write_app(trace, objects, UINT64_C(2) * SECOND);
    if (series)
        pb_append(trace, pb_compressed(pb_join(profile(1), profile(2), NULL), true));
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents(argv[argc - 1], trace->str, (gssize)trace->len, &error))
        return 0;
    fprintf(stderr, "make-perfetto: %s\n", error->message);
    return 2;
}
