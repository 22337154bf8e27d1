/* Writes the Dart heap snapshot of a made-up Flutter app, and prints how many of its pages leak. */
#include "base/draft.h"
#include "support/dart_writer.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    guint64 objects;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 0, 100000000, &objects, NULL)) {
        fputs("usage: make-dart OBJECTS FILE\n", stderr);
        return 2;
    }
    g_autoptr(DartWriter) writer = dart_writer_new();
    size_t leaks = dart_write_app(writer, objects);
    g_autoptr(GByteArray) file = dart_writer_finish(writer, true);
    g_autoptr(GError) error = NULL;
    if (!draft_save(argv[2], file->data, file->len, &error)) {
        fprintf(stderr, "make-dart: %s\n", error->message);
        return 2;
    }
    printf("%zu\n", leaks);
    return 0;
}
