/* Stands between one of the program's functions and its callers in other files. part.mk must name the
 * function to the linker. */
#ifndef HEAPTUI_TESTS_FUZZ_WRAP_H
#define HEAPTUI_TESTS_FUZZ_WRAP_H

#define WRAP(result, name, ...)                               \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    result wrap_##name(__VA_ARGS__)

#define REAL(name) real_##name

#endif
