libheaptui_a_SOURCES += \
	src/symbols/name_cache.c \
	src/symbols/name_cache.h \
	src/symbols/source.c \
	src/symbols/source.h \
	src/symbols/source_map.c \
	src/symbols/source_map.h \
	src/symbols/symbols.c \
	src/symbols/symbols.h \
	src/symbols/unit.c \
	src/symbols/unit.h
UNIT_TESTS += tests/unit/symbols
SCRIPT_TESTS += tests/cli/sources.sh
