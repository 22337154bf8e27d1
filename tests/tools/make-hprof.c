/* Writes a small HPROF dump with known leaks: a sample to try, and a seed for fuzzing. */
#include "support/hprof_writer.h"

#include <stdbool.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    bool jvm = count > 2 && g_str_equal(arguments[1], "--jvm");
    bool named = count > 2 && g_str_equal(arguments[count - 2], "demo");
    if (count != 2 + jvm + named || arguments[count - 1][0] == '-') {
        fputs("usage: make-hprof [--jvm] [demo] FILE\n"
              "Writes as Android does or, with --jvm, with the JVM's ids of 8 bytes.\n",
              stderr);
        return 2;
    }
    g_autoptr(Hprof) hprof = jvm ? hprof_new("1.0.2", 8) : hprof_new("1.0.3", 4);
    hprof_sample(hprof);
    const GByteArray *bytes = hprof_bytes(hprof);
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents(arguments[count - 1], (const char *)bytes->data, bytes->len, &error))
        return 0;
    fprintf(stderr, "make-hprof: %s\n", error->message);
    return 2;
}
