libheaptui_a_SOURCES += \
	src/formats/hprof/android.c \
	src/formats/hprof/android.h \
	src/formats/hprof/classes.c \
	src/formats/hprof/containers.c \
	src/formats/hprof/containers.h \
	src/formats/hprof/fields.c \
	src/formats/hprof/framing.c \
	src/formats/hprof/framing.h \
	src/formats/hprof/hprof.c \
	src/formats/hprof/inspect.h \
	src/formats/hprof/java.c \
	src/formats/hprof/java.h \
	src/formats/hprof/known.c \
	src/formats/hprof/links.c \
	src/formats/hprof/load.c \
	src/formats/hprof/load.h \
	src/formats/hprof/objects.c \
	src/formats/hprof/references.c \
	src/formats/hprof/roots.c \
	src/formats/hprof/sizes.c \
	src/formats/hprof/text.c
EMBEDDED += config/android.rules

libtestsupport_a_SOURCES += \
	tests/support/hprof_checks.c \
	tests/support/hprof_checks.h \
	tests/support/hprof_sample.c \
	tests/support/hprof_writer.c \
	tests/support/hprof_writer.h
TEST_TOOLS += tests/tools/make-hprof
UNIT_TESTS += tests/unit/hprof tests/unit/hprof_android tests/unit/hprof_containers tests/unit/hprof_corpus
SCRIPT_TESTS += tests/cli/hprof.sh
