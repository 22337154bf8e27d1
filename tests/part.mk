libtestsupport_a_SOURCES += tests/support/support.c tests/support/support.h
EXTRA_DIST += tests/support/script.bash tests/tally
include tests/screen/part.mk
include tests/cli/part.mk
include tests/fuzz/part.mk
include docs/part.mk
