/* What the fuzz targets share: sessions, and a tour of the views. */
#ifndef HEAPTUI_TESTS_FUZZ_HARNESS_H
#define HEAPTUI_TESTS_FUZZ_HARNESS_H

#include "commands/command.h"
#include "fuzz/samples.h"

void harness_prepare(bool thorough);

/* Seeds the choice of views and of output formats. */
void harness_choose(uint64_t seed);

/* A session with the built-in leak rules, one thread and no cache. */
Session *harness_session(void);

/* False if the dump is refused. */
bool harness_open(Session *session, const char *path, unsigned dump, const char *cache);

/* A new session on a sample, which is loaded only once. */
Session *harness_session_on(Sample sample);

/* Runs a line of commands, and prints their views to nowhere. Skips those that could write a file, start a
 * program or open another dump. */
void harness_run(Session *session, const char *line);

/* Asks the reader about every object, and makes the views. */
void harness_tour(Session *session);

#endif
