TEST_TOOLS += tests/tools/tour
SCRIPT_TESTS += tests/screen/leaks.sh tests/screen/moving.sh tests/screen/prompt.sh tests/screen/terminal.sh \
	tests/screen/views.sh
EXTRA_DIST += docs/screen.png tests/screen/screen.bash tests/screen/picture
