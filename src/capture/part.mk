libheaptui_a_SOURCES += \
	src/capture/android.c src/capture/android.h \
	src/capture/app.c src/capture/app.h \
	src/capture/bridge.c src/capture/bridge.h \
	src/capture/capture.c src/capture/capture.h \
	src/capture/child.c src/capture/child.h \
	src/capture/content.c src/capture/content.h \
	src/capture/destination.c src/capture/destination.h \
	src/capture/devices.c src/capture/devices.h \
	src/capture/harmony.c src/capture/harmony.h \
	src/capture/leftovers.c src/capture/leftovers.h \
	src/capture/meter.c src/capture/meter.h \
	src/capture/options.c src/capture/options.h \
	src/capture/remote.c src/capture/remote.h \
	src/capture/state.c src/capture/state.h

UNIT_TESTS += tests/unit/capture
EXTRA_DIST += docs/capture.md tests/device/adb tests/device/device.bash tests/device/hdc tests/device/setup.bash \
	tests/device/system
SCRIPT_TESTS += tests/cli/capture-android.sh tests/cli/capture-failures.sh tests/cli/capture-harmony.sh \
	tests/cli/capture-screen.sh
