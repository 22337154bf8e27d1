libheaptui_a_SOURCES += \
	src/formats/snapshot/ark.c \
	src/formats/snapshot/ark.h \
	src/formats/snapshot/ark_classes.c \
	src/formats/snapshot/ark_edges.c \
	src/formats/snapshot/ark_storage.c \
	src/formats/snapshot/ark_types.c \
	src/formats/snapshot/document.c \
	src/formats/snapshot/document.h \
	src/formats/snapshot/edges.h \
	src/formats/snapshot/exported.c \
	src/formats/snapshot/exported.h \
	src/formats/snapshot/inspect.c \
	src/formats/snapshot/inspect.h \
	src/formats/snapshot/lineage.c \
	src/formats/snapshot/lineage.h \
	src/formats/snapshot/load.c \
	src/formats/snapshot/load.h \
	src/formats/snapshot/numbers.c \
	src/formats/snapshot/numbers.h \
	src/formats/snapshot/ranks.c \
	src/formats/snapshot/ranks.h \
	src/formats/snapshot/storage.c \
	src/formats/snapshot/storage.h \
	src/formats/snapshot/string_table.c \
	src/formats/snapshot/string_table.h \
	src/formats/snapshot/v8.c \
	src/formats/snapshot/v8.h \
	src/formats/snapshot/v8_classes.c \
	src/formats/snapshot/v8_edges.c \
	src/formats/snapshot/v8_rules.c \
	src/formats/snapshot/v8_shapes.c \
	src/formats/snapshot/v8_traces.c \
	src/formats/snapshot/words.c \
	src/formats/snapshot/words.h \
	src/formats/snapshot/write.c \
	src/formats/snapshot/write.h \
	src/formats/snapshot/write_plan.c \
	src/formats/snapshot/write_plan.h \
	src/formats/snapshot/write_text.c \
	src/formats/snapshot/write_text.h
EMBEDDED += config/dom.rules
libtestsupport_a_SOURCES += \
	tests/support/snapshot_samples.c \
	tests/support/snapshot_writer.c \
	tests/support/snapshot_writer.h
UNIT_TESTS += tests/unit/snapshot tests/unit/snapshot_corpus
SCRIPT_TESTS += tests/cli/snapshot.sh
TEST_TOOLS += tests/tools/make-snapshot
