# One Makefile for the whole tree. Each part lists its own files in a part.mk, by adding to the variables below.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/tests -DPKGDATADIR='"$(pkgdatadir)"' $(DEPS_CFLAGS:-I%=-isystem%)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wundef -Wpointer-arith -Wno-missing-field-initializers $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

noinst_LIBRARIES = libheaptui.a
libheaptui_a_SOURCES =
nodist_libheaptui_a_SOURCES = generated/embedded.c

# Data files that are compiled in; see src/base/embedded.h.
EMBEDDED =
generated/embedded.c: build-aux/embed $(EMBEDDED) Makefile
	$(AM_V_GEN)mkdir -p generated && $(srcdir)/build-aux/embed $(srcdir) $(EMBEDDED) >$@.new && mv $@.new $@

EXTRA_DIST = .clang-format .clang-tidy bootstrap build-aux/embed build-aux/check-layers $(EMBEDDED)
CLEANFILES = generated/embedded.c

# A unit test tests/unit/NAME is built from tests/unit/NAME.c. A script test is a bash script.
UNIT_TESTS =
SCRIPT_TESTS =
TEST_TOOLS =
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES =
check_PROGRAMS = $(UNIT_TESTS) $(TEST_TOOLS)
CMOCKA_LIBS = -lcmocka
LDADD = libtestsupport.a libheaptui.a $(DEPS_LIBS) $(CMOCKA_LIBS)
TESTS = $(SCRIPT_TESTS) $(UNIT_TESTS)
TEST_EXTENSIONS = .sh
# A test that hangs must fail, not hold up the rest for ever.
LOG_COMPILER = timeout --foreground --kill-after=10 900
SH_LOG_COMPILER = $(LOG_COMPILER) bash
AM_TESTS_ENVIRONMENT = export HEAPTUI_BUILD='$(abs_builddir)' \
	HEAPTUI_CORPUS="$${HEAPTUI_CORPUS:-$(abs_srcdir)/../shared/corpus}";
EXTRA_DIST += $(SCRIPT_TESTS)

include src/part.mk
include src/capture/part.mk
include src/formats/dart/part.mk
include src/formats/hprof/part.mk
include src/formats/perfetto/part.mk
include src/formats/rawheap/part.mk
include src/formats/rawheap_static/part.mk
include src/formats/snapshot/part.mk
include src/input/part.mk
include src/symbols/part.mk
include tests/part.mk
include tests/faults/part.mk
include build-aux/part.mk

test-programs: $(check_LIBRARIES) $(check_PROGRAMS)

list-test-logs:
	@echo $(TEST_LOGS)

# `make lint LINT=src/graph` checks part of the tree.
LINT = src tests man bootstrap build-aux/embed build-aux/check-layers build-aux/make-deb .ci
lint:
	cd $(srcdir) && build-aux/check-layers src
	cd $(srcdir) && find $(LINT) -name '*.[ch]' -print0 | xargs -0r clang-format --dry-run --Werror
	cd $(srcdir) && grep -rlE '^(#!.*sh|# shellcheck shell=.*)$$' $(LINT) | xargs -r shellcheck -x -P SCRIPTDIR
	cd $(srcdir) && find $(LINT) -path 'man/*.[15]' -print0 | xargs -0r mandoc -T lint 2>&1 | \
		{ ! grep -v 'referenced manual not found'; }
	find $(LINT:%=$(srcdir)/%) -name '*.c' -print0 | xargs -0r -P "$$(getconf _NPROCESSORS_ONLN)" -I {} \
		clang-tidy --quiet {} -- $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) -fno-caret-diagnostics

.PHONY: test-programs list-test-logs lint deb
