libheaptui_a_SOURCES += \
	src/tui/actions.h \
	src/tui/bars.c \
	src/tui/cursor.c \
	src/tui/document.c \
	src/tui/follow.c \
	src/tui/keys.c \
	src/tui/outside.c \
	src/tui/paint.c \
	src/tui/paint.h \
	src/tui/search.c \
	src/tui/status.c

TEST_TOOLS += tests/tools/tour
SCRIPT_TESTS += tests/screen/leaks.sh tests/screen/moving.sh tests/screen/prompt.sh tests/screen/terminal.sh \
	tests/screen/views.sh
EXTRA_DIST += docs/screen.png tests/screen/screen.bash tests/screen/picture
