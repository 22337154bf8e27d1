libtestsupport_a_SOURCES += tests/support/support.c tests/support/support.h
EXTRA_DIST += tests/support/script.bash tests/tally
include tests/screen/part.mk
include tests/cli/part.mk
include tests/fuzz/part.mk
include docs/part.mk

libtestsupport_a_SOURCES += tests/support/states.c tests/support/states.h tests/support/toy.c tests/support/toy.h
UNIT_TESTS += tests/unit/brute_force tests/unit/builder tests/unit/filter tests/unit/signatures tests/unit/text

EXTRA_DIST += tests/bench/measure.bash tests/bench/run
bench: all test-programs
	@$(srcdir)/tests/bench/run $(abs_builddir)
.PHONY: bench
