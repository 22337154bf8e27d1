libheaptui_a_SOURCES += \
	src/formats/perfetto/catalog.c \
	src/formats/perfetto/catalog.h \
	src/formats/perfetto/classes.c \
	src/formats/perfetto/clocks.c \
	src/formats/perfetto/clocks.h \
	src/formats/perfetto/columns.c \
	src/formats/perfetto/columns.h \
	src/formats/perfetto/contents.c \
	src/formats/perfetto/contents.h \
	src/formats/perfetto/demangle.c \
	src/formats/perfetto/demangle.h \
	src/formats/perfetto/frames.c \
	src/formats/perfetto/frames.h \
	src/formats/perfetto/heap_graph.c \
	src/formats/perfetto/heap_graph.h \
	src/formats/perfetto/id_table.c \
	src/formats/perfetto/id_table.h \
	src/formats/perfetto/inspect.c \
	src/formats/perfetto/inspect.h \
	src/formats/perfetto/library.c \
	src/formats/perfetto/library.h \
	src/formats/perfetto/load.h \
	src/formats/perfetto/objects.c \
	src/formats/perfetto/packages.c \
	src/formats/perfetto/packages.h \
	src/formats/perfetto/perfetto.c \
	src/formats/perfetto/predicates.c \
	src/formats/perfetto/processes.c \
	src/formats/perfetto/processes.h \
	src/formats/perfetto/proto.c \
	src/formats/perfetto/proto.h \
	src/formats/perfetto/references.c \
	src/formats/perfetto/renames.c \
	src/formats/perfetto/renames.h \
	src/formats/perfetto/roots.c \
	src/formats/perfetto/samples.c \
	src/formats/perfetto/trace.c \
	src/formats/perfetto/trace.h \
	src/formats/perfetto/types.c
libtestsupport_a_SOURCES += \
	tests/support/perfetto_app.c \
	tests/support/perfetto_checks.c \
	tests/support/perfetto_checks.h \
	tests/support/perfetto_writer.c \
	tests/support/perfetto_writer.h
TEST_TOOLS += tests/tools/make-perfetto
UNIT_TESTS += tests/unit/perfetto tests/unit/perfetto_corpus tests/unit/perfetto_samples
SCRIPT_TESTS += tests/cli/perfetto.sh
