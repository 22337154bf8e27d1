/* The fuzz targets. Each takes any bytes, and returns unless it has found a fault. The fuzzer and the replay
 * of kept cases call the same functions. */
#ifndef HEAPTUI_TESTS_FUZZ_TARGETS_H
#define HEAPTUI_TESTS_FUZZ_TARGETS_H

#include "heap/reader.h"

typedef struct {
    const char *name;
    void (*run)(Bytes input);
    const Reader *reader; /* instead of a function: the input is a dump for this reader */
} Target;

/* Exits with a list of the names if there is no such target. A thorough run makes every view of what loads;
 * any other makes a few, chosen by the input, and so tries many more inputs. */
const Target *target_prepare(const char *name, bool thorough);

/* Aborts if the input takes too much processor time. */
void target_run(const Target *target, Bytes input);

/* index.c */
void fuzz_index(Bytes input);

/* languages.c */
void fuzz_filter(Bytes input);
void fuzz_command(Bytes input);
void fuzz_config(Bytes input);

/* companions.c */
void fuzz_symbols(Bytes input);
void fuzz_mapping(Bytes input);
void fuzz_leak_list(Bytes input);

#endif
