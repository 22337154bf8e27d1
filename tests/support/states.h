/* States of dumps that a test has written, under one rule: a deleted ViewPU is a leak. */
#ifndef HEAPTUI_TESTS_STATES_H
#define HEAPTUI_TESTS_STATES_H

#include "analysis/state.h"
#include "support/rawheap_arkui.h"

State *state_of_file(const char *path, const char *leak_list);
State *state_of_js(Js *js);

/* Fails the test on a mistake in the filter. */
size_t count_passing(const State *state, const char *filter);

#endif
