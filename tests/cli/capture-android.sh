# Captures from an Android device, played by tests/device/adb.
# shellcheck shell=bash source=../device/setup.bash
. "$(dirname "$0")/../device/setup.bash"

hprof=$scratch_dir/hprof trace=$scratch_dir/trace
make-hprof "$hprof"
make-perfetto 50 "$trace"

config() {
    cat "$DEVICE/config"
}

test_saves_a_private_hprof_that_opens() {
    android_device "$hprof"
    given growth '0 200 200 200 200 all'
    captures "$hprof"
    contains "$(cat out)" .hprof
    same "$(stat -c %a "$(cat out)")" 600
    heaptui summary "$(cat out)" >/dev/null
    contains "$(calls)" "adb -s PIXEL1 shell am dumpheap -g 4242 /data/local/tmp/heaptui-"
    same "$(files_on_device)" ""
}

test_dumps_over_time() {
    android_device "$hprof"
    given heap '20000 90000 30000'
    exits 0 heaptui capture $app --for 3 --output run.hprof
    same "$(xargs <out)" "run-start.hprof run-peak.hprof run-end.hprof"
    cmp "$hprof" run-peak.hprof
}

test_one_perfetto_dump() {
    android_device "$trace"
    captures "$trace" --perfetto
    contains "$(cat out)" .pftrace
    heaptui summary "$(cat out)" >/dev/null
    contains "$(config)" 'name: "android.java_hprof" java_hprof_config { pid: 4242 }'
    contains "$(config)" 'duration_ms: 1000 data_source_stop_timeout_ms: '
    same "$(files_on_device)" ""
}

test_continuous_perfetto_dumps() {
    android_device "$trace"
    captures "$trace" --perfetto --every 5 --for 60
    contains "$(config)" 'duration_ms: 60000 write_into_file: true'
    contains "$(config)" 'continuous_dump_config { dump_phase_ms: 5000 dump_interval_ms: 5000 }'
}

test_sampling() {
    android_device "$trace"
    captures "$trace" --sample
    contains "$(config)" 'duration_ms: 30000 '
    contains "$(config)" 'name: "android.heapprofd" heapprofd_config { pid: 4242 sampling_interval_bytes: 4096'
    contains "$(config)" 'heaps: "com.android.art"'
}

test_older_systems() {
    android_device "$trace"
    given sdk 29
    fails "--perfetto needs Android 11" --perfetto
    captures "$trace" --sample --for 5
    lacks "$(config)" heaps:
    given sdk 30
    captures "$trace" --perfetto
    contains "$(config)" 'duration_ms: 20000 data_sources'
}

test_failures_leave_nothing_on_the_device() {
    android_device "$hprof"
    given transfer broken
    fails "the transfer broke"
    given refusal 'java.lang.SecurityException: Process not debuggable: com.example.shop'
    fails "install a debug build, or use --perfetto"
    given refusal 'Could not connect to the traced socket'
    fails "check that tracing is turned on (Could not connect" --perfetto
    given hang dumpheap
    fails "no answer from adb in 2 s" --timeout 2
    contains "$(calls | tail -1)" "rm -f /data/local/tmp/heaptui-"
    same "$(files_on_device)" ""
}

test_app_not_running() {
    android_device "$hprof"
    rm "$DEVICE/running"
    fails "adb shell pm list packages"
}

run_tests
