/* Usage: replay TARGET FILE...
 * Runs files through a fuzz target, with every view and output format. It needs no libFuzzer. */
#include "base/mapping.h"
#include "fuzz/targets.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    const Target *target = target_prepare(argv[1], true);
    for (int i = 2; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Mapping) file = mapping_open(argv[i], &error);
        fprintf(stderr, "%s: %s\n", argv[i], file ? "running" : error->message);
        if (!file)
            return 2;
        target_run(target, file->bytes);
    }
    return 0;
}
