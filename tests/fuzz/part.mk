check_LIBRARIES += libfuzztargets.a
libfuzztargets_a_SOURCES = \
	tests/fuzz/companions.c \
	tests/fuzz/harness.c \
	tests/fuzz/harness.h \
	tests/fuzz/index.c \
	tests/fuzz/languages.c \
	tests/fuzz/samples.c \
	tests/fuzz/samples.h \
	tests/fuzz/targets.c \
	tests/fuzz/targets.h \
	tests/fuzz/wrap.h

# The functions that the harness stands in front of; see wrap.h.
FUZZ_WRAPS = -Wl,--wrap=madvise,--wrap=mapping_open,--wrap=mapping_open_start,--wrap=mapping_free \
	-Wl,--wrap=release_metadata,--wrap=setting_apply \
	-Wl,--wrap=store_new,--wrap=store_open,--wrap=store_put,--wrap=store_put_copy

TEST_TOOLS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c tests/fuzz/exact_memory.c
tests_fuzz_replay_LDADD = libfuzztargets.a $(LDADD)
tests_fuzz_replay_LDFLAGS = $(AM_LDFLAGS) $(FUZZ_WRAPS)

EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/exact_memory.c
tests_fuzz_fuzzer_LDADD = $(tests_fuzz_replay_LDADD)
tests_fuzz_fuzzer_LDFLAGS = $(tests_fuzz_replay_LDFLAGS) -Wl,--wrap=g_intern_string -fsanitize=fuzzer

UNIT_TESTS += tests/fuzz/limits
tests_fuzz_limits_LDADD = libfuzztargets.a $(LDADD)

SCRIPT_TESTS += tests/fuzz/replay.sh
EXTRA_DIST += tests/fuzz/cases tests/fuzz/make-seeds tests/fuzz/run tests/fuzz/seeds

# `make fuzz FUZZ_SECONDS=600 FUZZ_TARGETS='hprof index'` builds the fuzzer in a folder of its own, and runs it.
FUZZ_SECONDS = 60
FUZZ_TARGETS =
FUZZ_FOLDER = $(abs_srcdir)/build-fuzz
FUZZ_CFLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
fuzz:
	$(MKDIR_P) $(FUZZ_FOLDER)
	cd $(FUZZ_FOLDER) && { test -f Makefile || $(abs_srcdir)/configure --quiet CC=clang CFLAGS='$(FUZZ_CFLAGS)'; }
	$(MAKE) -C $(FUZZ_FOLDER) $(TEST_TOOLS) tests/fuzz/fuzzer
	cd $(FUZZ_FOLDER) && $(abs_srcdir)/tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: fuzz
