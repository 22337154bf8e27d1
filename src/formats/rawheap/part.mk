libheaptui_a_SOURCES += \
	src/formats/rawheap/classes.c \
	src/formats/rawheap/container.c \
	src/formats/rawheap/container.h \
	src/formats/rawheap/fields.c \
	src/formats/rawheap/inspect.h \
	src/formats/rawheap/links.c \
	src/formats/rawheap/listing.c \
	src/formats/rawheap/listing.h \
	src/formats/rawheap/load.c \
	src/formats/rawheap/load.h \
	src/formats/rawheap/metadata.c \
	src/formats/rawheap/names.c \
	src/formats/rawheap/names.h \
	src/formats/rawheap/property.c \
	src/formats/rawheap/raw.c \
	src/formats/rawheap/raw.h \
	src/formats/rawheap/rawheap.c \
	src/formats/rawheap/references.c \
	src/formats/rawheap/references.h \
	src/formats/rawheap/releases.c \
	src/formats/rawheap/slots.c \
	src/formats/rawheap/slots.h \
	src/formats/rawheap/survey.c \
	src/formats/rawheap/survey.h \
	src/formats/rawheap/tokens.c \
	src/formats/rawheap/tokens.h \
	src/formats/rawheap/types.c \
	src/formats/rawheap/types.h
EMBEDDED += src/formats/rawheap/releases.txt

libtestsupport_a_SOURCES += \
	tests/support/rawheap_arkui.c \
	tests/support/rawheap_arkui.h \
	tests/support/rawheap_checks.c \
	tests/support/rawheap_checks.h \
	tests/support/rawheap_js.c \
	tests/support/rawheap_js.h \
	tests/support/rawheap_large_scenes.c \
	tests/support/rawheap_scenes.c \
	tests/support/rawheap_scenes.h \
	tests/support/rawheap_writer.c \
	tests/support/rawheap_writer.h \
	tests/support/spool.c \
	tests/support/spool.h
UNIT_TESTS += tests/unit/ark-names tests/unit/rawheap-corpus tests/unit/rawheap-damage tests/unit/rawheap-objects
SCRIPT_TESTS += tests/cli/rawheap.sh
TEST_TOOLS += tests/tools/make-rawheap
