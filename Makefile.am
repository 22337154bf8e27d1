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

EXTRA_DIST = bootstrap build-aux/embed $(EMBEDDED)
CLEANFILES = generated/embedded.c

# A unit test tests/unit/NAME is built from tests/unit/NAME.c. A script test is a bash script.
UNIT_TESTS =
SCRIPT_TESTS =
TEST_TOOLS =
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES =
check_PROGRAMS = $(UNIT_TESTS) $(TEST_TOOLS)
LDADD = libtestsupport.a libheaptui.a $(DEPS_LIBS) $(CMOCKA_LIBS)
TESTS = $(SCRIPT_TESTS) $(UNIT_TESTS)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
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

test-programs: $(check_LIBRARIES) $(check_PROGRAMS)

# `make lint LINT=src/graph` checks part of the tree.
LINT = src tests bootstrap build-aux/embed .ci
lint:
	cd $(srcdir) && find $(LINT) -name '*.[ch]' -print0 | xargs -0r clang-format --dry-run --Werror
	cd $(srcdir) && grep -rlE '^(#!.*sh|# shellcheck shell=.*)$$' $(LINT) | xargs -r shellcheck -x -P SCRIPTDIR
	find $(LINT:%=$(srcdir)/%) -name '*.c' -print0 | xargs -0r -P "$$(getconf _NPROCESSORS_ONLN)" -I {} \
		clang-tidy --quiet {} -- $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) -fno-caret-diagnostics

.PHONY: test-programs lint
