libheaptui_a_SOURCES += \
	src/formats/dart/classes.c \
	src/formats/dart/dart.c \
	src/formats/dart/fields.c \
	src/formats/dart/flutter.c \
	src/formats/dart/inspect.h \
	src/formats/dart/links.c \
	src/formats/dart/load.c \
	src/formats/dart/load.h \
	src/formats/dart/names.c \
	src/formats/dart/record.c \
	src/formats/dart/record.h
EMBEDDED += config/flutter.rules
libtestsupport_a_SOURCES += \
	tests/support/dart_app.c \
	tests/support/dart_writer.c \
	tests/support/dart_writer.h \
	tests/support/spelling.c \
	tests/support/spelling.h
UNIT_TESTS += tests/unit/dart tests/unit/dart_corpus
TEST_TOOLS += tests/tools/make-dart
SCRIPT_TESTS += tests/cli/dart.sh
