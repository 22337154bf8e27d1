/* Writes one of the scenes of support/rawheap_scenes.h. */
#include "support/rawheap_scenes.h"

#include <stdio.h>

static void list_scenes(const Scene *scene)
{
    for (; scene->name; scene++)
        fprintf(stderr, "  %-15s %s\n", scene->name, scene->description);
}

static int usage(void)
{
    fputs("usage: make-rawheap [--v2] [--bare] [--hashes] [--oom] SCENE [COUNT] FILE\n\n"
          "  --v2            version 2.0.0\n"
          "  --bare          no metadata trailer\n"
          "  --hashes        identity hashes in ids, as the leak watcher writes them\n"
          "  --oom           the header of an out-of-memory dump\n\n",
          stderr);
    list_scenes(small_scenes);
    list_scenes(large_scenes);
    return 2;
}

int main(int argc, char **argv)
{
    RawheapStyle style = {0};
    for (; argc > 1 && argv[1][0] == '-'; argc--, argv++) {
        bool *flag = g_str_equal(argv[1], "--v2")       ? &style.version_2
                     : g_str_equal(argv[1], "--bare")   ? &style.bare
                     : g_str_equal(argv[1], "--hashes") ? &style.hashes_in_ids
                     : g_str_equal(argv[1], "--oom")    ? &style.out_of_memory
                                                        : NULL;
        if (!flag)
            return usage();
        *flag = true;
    }
    guint64 count = 0;
    if (argc != 3 && (argc != 4 || !g_ascii_string_to_unsigned(argv[2], 10, 1, 100000000, &count, NULL)))
        return usage();
    g_autoptr(GError) error = NULL;
    if (scene_write(argv[1], count, style, argv[argc - 1], &error))
        return 0;
    fprintf(stderr, "make-rawheap: %s\n", error->message);
    return 2;
}
