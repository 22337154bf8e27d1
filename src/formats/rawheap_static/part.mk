libheaptui_a_SOURCES += \
	src/formats/rawheap_static/classes.c \
	src/formats/rawheap_static/inspect.c \
	src/formats/rawheap_static/inspect.h \
	src/formats/rawheap_static/item.c \
	src/formats/rawheap_static/item.h \
	src/formats/rawheap_static/load.c \
	src/formats/rawheap_static/load.h \
	src/formats/rawheap_static/rawheap_static.c \
	src/formats/rawheap_static/records.c \
	src/formats/rawheap_static/records.h
libtestsupport_a_SOURCES += tests/support/static_writer.c tests/support/static_writer.h
UNIT_TESTS += tests/unit/rawheap_static
TEST_TOOLS += tests/tools/make-static-rawheap
SCRIPT_TESTS += tests/cli/rawheap-static.sh
