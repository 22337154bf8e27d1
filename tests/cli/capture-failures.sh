# Choosing a device, and what can go wrong in a capture. Each message has to say what to do next.
# shellcheck shell=bash source=../device/setup.bash
. "$(dirname "$0")/../device/setup.bash"

dump=$scratch_dir/dump
make-rawheap demo "$dump"

test_no_tools() {
    local program
    program=$(command -v heaptui)
    refuses "neither hdc nor adb is on PATH" env PATH="$PWD" "$program" capture $app
    refuses "adb is not on PATH" env PATH="$PWD" "$program" capture $app --perfetto
}

test_no_device() {
    new_device
    fails "no device is connected: plug one in"
    given targets $'/dev/ttyS0\t\tUART\tReady\tunknown...\thdc'
    fails "no device is connected"
}

test_a_device_that_is_not_ready() {
    new_device
    given targets "$(target OLD Offline)"
    fails "device OLD is offline: reconnect it"
    given targets "$(target OLD Offline)" "$(target NEW Unauthorized)"
    fails "device NEW is unauthorised: unlock it and accept the prompt"
    given serials 'PIXEL1     unauthorized usb:1-1' 'PIXEL2     no permissions (missing udev rules?)'
    fails "device PIXEL1 is unauthorised" --platform android
    fails "add a udev rule" --device PIXEL2
}

test_several_devices() {
    harmony_device "$dump"
    given targets "$(target PHONE1 Connected)" "$(target OLD Offline)" $'tablet:5555\t\tTCP\tConnected\tPad\thdc'
    given serials 'PIXEL1     device usb:1-1 model:Pixel_6'
    fails "name one with --device: PHONE1 (HarmonyOS, localhost), tablet:5555 (HarmonyOS, Pad), PIXEL1 (Android, Pixel_6)"
    fails "there is no device PHONE2: give --device one of PHONE1" --device PHONE2
    captures "$dump" --device tablet:5555
    contains "$(calls)" "hdc -t tablet:5555 file recv"
}

test_a_broken_adb_does_not_hide_a_harmony_device() {
    harmony_device "$dump"
    given reply '^adb' 'adb: cannot connect to daemon'
    fails "adb start-server" --platform android
    captures "$dump"
}

test_what_hdc_says_midway() {
    harmony_device "$dump"
    local text advice
    while IFS='|' read -r text advice; do
        given reply pidof "$text"
        fails "$advice"
    done <<'END'
[Fail]ExecuteCommand need connect-key? please confirm a device by help info|check its cable
[Fail]Not match target founded, check connect-key please|check its cable
[Fail][E001005] Device not found or connected|reconnect it
[Fail][E000002]:The device unauthorized.|accept the prompt
[Fail][E000003]:The device unauthorized.|accept the prompt
[Fail][E000001]:The sdk hdc.exe version is too low|newer SDK
[Fail][E007100] Operate need running under debug mode|debug build of the system
[Fail]Something new|try again ([Fail]Something new)
END
    given reply pidof $'\e]0;title\a'
    fails '\x1b]0;title'
}

test_retries_while_the_channel_is_set_up() {
    harmony_device "$dump"
    given reply pidof '[Fail][E000004]:The communication channel is being established.'
    fails "still being set up" --timeout 2
    mv "$DEVICE/reply" "$DEVICE/reply-once"
    captures "$dump"
}

test_app_not_running() {
    harmony_device "$dump"
    rm "$DEVICE/running"
    fails "$app is not running on PHONE1: start it"
}

test_what_hidumper_refuses() {
    harmony_device "$dump"
    given refusal '[Permission Check Failed]' 'Only a debug-signed application can be dumped.'
    fails "install a debug-signed build"
    given refusal '[ERROR]: The --mem-jsheap option is only supported for debug-signed application'
    fails "install a debug-signed build"
    given refusal 'hidumper: No such process: 4242'
    fails "start it again"
    given refusal 'hidumper: invalid arg: 7'
    fails "list the threads" --thread 7
    given refusal 'mem-jsheap paramerr, single'
    fails "leave out --whole-process" --whole-process
    given version 600
    fails "--whole-process needs 7.0" --whole-process
    given version 500
    fails "--with-leak-list needs 5.0.1" --with-leak-list
}

test_folders_that_cannot_be_read() {
    harmony_device "$dump"
    given denied /data/log
    fails "developer mode"
    fails "developer mode" --oom
}

test_no_dump_appears() {
    harmony_device "$dump"
    given frozen
    fails "no dump appeared in 2 s" --timeout 2
}

test_a_dump_that_is_never_finished() {
    harmony_device "$dump"
    given growth 300
    fails "still unfinished after 2 s, at 300 bytes" --timeout 2
    same "$(grep -c 'file recv' "$DEVICE/calls")" 1
    given growth '300 300 exit'
    fails "ended during the capture"
    given running "$app 4242"
    given growth '300 300 expire'
    fails "has gone from the device"
}

test_a_broken_transfer_leaves_the_dump_on_the_device() {
    harmony_device "$dump"
    given transfer broken
    fails "the transfer broke after 100 of"
    contains "$(cat err)" "on the device it is /data/log/reliability/resource_leak/memory_leak/$(files_on_device)"
    given transfer short
    fails "check the cable"
    given reply 'file recv' '[Fail]Error opening file: permission denied, path:/data/log'
    fails "permission denied"
}

test_no_answer() {
    harmony_device "$dump"
    given hang 'list targets'
    fails "no answer from hdc in 2 s" --timeout 2
    hung_has_died
    rm "$DEVICE/hang"
    given transfer held
    fails "no answer from hdc in 2 s" --timeout 2
    hung_has_died
}

test_a_signal_leaves_neither_child_nor_file() {
    harmony_device "$dump"
    given transfer held
    heaptui capture $app >out 2>err &
    eventually test -s "$DEVICE/hung"
    [[ $(files_here) == .heaptui-draft-* ]] || fail "half a dump is showing: $(files_here)"
    kill $!
    wait $! || true
    eventually hung_has_died
    same "$(files_here)" ""
}

test_an_app_name_never_reaches_a_shell() {
    harmony_device "$dump"
    # shellcheck disable=SC2016
    local names=('a;touch planted' '$(touch planted)' '`touch planted`' "a'\"|&<>*? \\" $'a\ntouch planted' ../a -b '')
    local name
    for name in "${names[@]}"; do
        refuses "is not an app's name" heaptui capture -- "$name"
        refuses "is not an app's name" heaptui capture --leak-watcher -- "$name"
    done
    same "$(calls)$(find . -name planted)" ""

    app=com.example.my_app:worker-1
    given running "$app 4242"
    captures "$dump"
}

test_options_that_contradict() {
    new_device
    fails "--thread cannot be used with --whole-process" --thread 1 --whole-process
    fails "--leak-watcher cannot be used with --oom" --leak-watcher --oom
    fails "--oom cannot be used with --for" --oom --for 5
    fails "--with-leak-list cannot be used with --oom" --oom --with-leak-list
    fails "--perfetto cannot be used with --sample" --perfetto --sample
    fails "one is for HarmonyOS and the other for Android" --platform android --oom
    fails "one is for HarmonyOS and the other for Android" --hdc-server 8710 --perfetto
    fails "--every needs --perfetto or --sample" --every 1 --for 5
    fails "--every needs --for" --perfetto --every 10 --for 5
    fails "harmony|android" --platform ios
    fails "PORT or IP:PORT" --hdc-server 'a b'
    same "$(calls)" ""
}

run_tests
