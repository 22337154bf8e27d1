libheaptui_a_SOURCES += \
	src/input/beside.c \
	src/input/beside.h \
	src/input/forecast.c \
	src/input/forecast.h \
	src/input/input.c \
	src/input/input.h \
	src/input/item.c \
	src/input/item.h \
	src/input/leak_list.c \
	src/input/leak_list.h \
	src/input/memo.c \
	src/input/memo.h \
	src/input/naming.c \
	src/input/naming.h \
	src/input/pairing.c \
	src/input/pairing.h \
	src/input/search.c \
	src/input/search.h \
	src/input/spool.c \
	src/input/spool.h \
	src/input/stream.c \
	src/input/stream.h \
	src/input/unpack.c \
	src/input/unpack.h
libtestsupport_a_SOURCES += tests/support/pack.c tests/support/pack.h
UNIT_TESTS += tests/unit/input tests/unit/leak_list
SCRIPT_TESTS += tests/cli/inputs.sh
