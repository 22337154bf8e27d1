/* libFuzzer's entry points. FUZZ_TARGET in the environment names the target. */
#include "fuzz/targets.h"
#include "fuzz/wrap.h"

/* GLib abandons its table of interned strings each time that it makes a larger one, which looks like a leak.
 * So the fuzzer's endless new strings go elsewhere. */
WRAP(const char *, g_intern_string, const char *text)
{
    static GStringChunk *strings;
    if (!text || g_quark_try_string(text))
        return REAL(g_intern_string)(text);
    strings = strings ? strings : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(strings, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Target *target;
    if (!target)
        target = target_prepare(g_getenv("FUZZ_TARGET"), false);
    target_run(target, (Bytes){data, size});
    return 0;
}
