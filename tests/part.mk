libtestsupport_a_SOURCES += tests/support/support.c tests/support/support.h
EXTRA_DIST += tests/support/script.bash tests/tally
