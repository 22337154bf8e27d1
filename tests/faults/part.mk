SCRIPT_TESTS += tests/faults/bad-input.sh tests/faults/cache.sh tests/faults/interruptions.sh \
	tests/faults/resources.sh tests/faults/threads.sh tests/faults/too-large.sh
UNIT_TESTS += tests/unit/cache tests/unit/store
EXTRA_DIST += tests/faults/faults.bash tests/support/user.bash

# The program itself, linked so that a test can step in at each of these calls.
TEST_TOOLS += tests/tools/faulty-heaptui
tests_tools_faulty_heaptui_SOURCES = $(heaptui_SOURCES) tests/faults/inject.c
tests_tools_faulty_heaptui_LDADD = $(heaptui_LDADD)
tests_tools_faulty_heaptui_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=flock,--wrap=write,--wrap=ftruncate,--wrap=rename,--wrap=mmap,--wrap=mremap,--wrap=pthread_create
