/* Writes a small version 3 rawheap, the static half of a hybrid pair. */
#include "base/draft.h"
#include "support/static_writer.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: make-static-rawheap FILE\n", stderr);
        return 2;
    }
    g_autoptr(StaticWriter) writer = static_writer_new();
    static_write_app(writer);
    g_autoptr(GByteArray) file = static_writer_finish(writer);
    g_autoptr(GError) error = NULL;
    if (!draft_save(argv[1], file->data, file->len, &error)) {
        fprintf(stderr, "make-static-rawheap: %s\n", error->message);
        return 2;
    }
    return 0;
}
