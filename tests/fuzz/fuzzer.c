/* libFuzzer's entry points. FUZZ_TARGET in the environment names the target. */
#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Target *target;
    if (!target)
        target = target_prepare(g_getenv("FUZZ_TARGET"), false);
    target_run(target, (Bytes){data, size});
    return 0;
}
