/* Writes a small .heapsnapshot in one of the dialects, as a sample and as a seed for fuzzing. */
#include "base/draft.h"
#include "support/snapshot_writer.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const dialects[] = {"v8", "ark", "ark-translated", NULL};
    if (argc != 3 || !g_strv_contains(dialects, argv[1])) {
        fputs("usage: make-snapshot v8|ark|ark-translated FILE\n", stderr);
        return 2;
    }
    g_autoptr(GString) file =
        g_str_equal(argv[1], "v8") ? snapshot_sample_v8() : snapshot_sample_ark(!g_str_equal(argv[1], "ark"));
    g_autoptr(GError) error = NULL;
    if (!draft_save(argv[2], file->str, file->len, &error)) {
        fprintf(stderr, "make-snapshot: %s\n", error->message);
        return 2;
    }
    return 0;
}
