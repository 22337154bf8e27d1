# Captures from a HarmonyOS device, played by tests/device/hdc.
# shellcheck shell=bash source=../device/setup.bash
. "$(dirname "$0")/../device/setup.bash"

dump=$scratch_dir/dump snapshot=$scratch_dir/snapshot list=$scratch_dir/list
leak_folder=data/log/reliability/resource_leak/memory_leak
make-rawheap demo "$dump"
HOME=$scratch_dir heaptui export "$dump" --output "$snapshot.heapsnapshot" >/dev/null
mv "$snapshot.heapsnapshot" "$snapshot"
echo '[{"hash":1,"name":"Page ]","msg":""}]' >"$list"

# variant NAME: prints the path of a dump that differs from the others, in its time stamp.
variant() {
    { head -c 8 "$dump" && printf '%-8s' "$1" && tail -c +17 "$dump"; } >"$scratch_dir/variant-$1"
    echo "$scratch_dir/variant-$1"
}

# put FILE PATH: a file that is on the device already.
put() {
    install -D "$1" "$DEVICE/$2"
}

test_saves_a_private_dump_that_opens() {
    harmony_device "$dump"
    umask 0
    captures "$dump"
    [[ $(cat out) =~ ^$app-[0-9]{8}-[0-9]{6}\.rawheap$ ]] || fail "bad name: $(cat out)"
    same "$(files_here)" "$(cat out)"
    same "$(stat -c %a "$(cat out)")" 600
    contains "$(heaptui summary "$(cat out)")" rawheap
    contains "$(calls)" "hdc -t PHONE1 shell hidumper --mem-jsheap 4242 -T 4242 --raw;"
    same "$(grep -v -e '^hdc -t PHONE1 ' -e 'list targets' -e 'adb devices' "$DEVICE/calls")" ""
}

test_takes_and_removes_only_its_own_file() {
    harmony_device "$dump"
    put "$(variant old)" $leak_folder/hidumper-jsheap-4242-4242-1.rawheap
    put "$(variant other)" $leak_folder/hidumper-jsheap-77-77-2.rawheap
    captures "$dump"
    same "$(files_on_device)" "hidumper-jsheap-4242-4242-1.rawheap hidumper-jsheap-77-77-2.rawheap"
}

test_waits_out_a_pause_and_a_late_trailer() {
    harmony_device "$dump"
    given growth '0 0 0 50 200 200 200 200 bare bare bare bare all'
    captures "$dump"
    same "$(grep -c 'file recv' "$DEVICE/calls")" 3
}

test_looks_in_the_folder_of_plain_builds() {
    harmony_device "$dump"
    given plain-build
    given dates '+%b %e %H:%M'
    rm -r "$DEVICE/data/log/reliability"
    captures "$dump"
}

test_takes_a_dump_that_never_gets_a_trailer() {
    harmony_device "$dump"
    given plain-build
    given growth bare
    exits 0 heaptui capture $app --timeout 2
    same "$(wc -c <"$(cat out)")" $(($(tail -c 8 "$dump" | od -An -tu4 -N4)))
}

test_follows_a_dump_that_the_system_moves() {
    harmony_device "$dump"
    given plain-build
    given growth '50 bare bare bare move'
    captures "$dump"
    same "$(files_on_device)" ""
}

test_falls_back_to_json_on_an_old_system() {
    harmony_device "$snapshot"
    given version 500
    given growth '900 900 900 900 all'
    captures "$snapshot"
    contains "$(cat out)" .heapsnapshot
}

test_asks_a_32_bit_device_for_json() {
    harmony_device "$snapshot"
    given bits 32
    fails "needs a 64-bit device" --whole-process
    captures "$snapshot"
}

test_dumps_one_thread_or_the_whole_process() {
    harmony_device "$dump"
    captures "$dump" --thread 4300
    contains "$(calls)" "--mem-jsheap 4242 -T 4300 --raw;"
    captures "$dump" --whole-process
    contains "$(calls)" "--mem-jsheap 4242 --single --raw;"
}

test_saves_the_leak_list_beside_the_dump() {
    harmony_device "$dump"
    cp "$list" "$DEVICE/leak-list"
    captures "$dump" --with-leak-list --output shop.rawheap
    cmp "$list" shop.jsleaklist
    same "$(stat -c %a shop.jsleaklist)" 600
    same "$(files_on_device)" ""
}

test_keeps_the_dump_when_no_leak_list_comes() {
    harmony_device "$dump"
    refuses "turn on JsLeakWatcher" heaptui capture $app --with-leak-list --timeout 2 --output shop.rawheap
    contains "$(cat err)" "saved shop.rawheap"
    cmp "$dump" shop.rawheap
}

test_uses_a_remote_server() {
    harmony_device "$dump"
    given server desk.invalid:18710
    fails "no hdc server answers" --hdc-server other.invalid:1
    captures "$dump" --hdc-server desk.invalid:18710
    same "$(grep -v '^hdc -s [^ ]* -p ' "$DEVICE/calls")" ""
}

test_never_overwrites() {
    harmony_device "$dump"
    echo mine >taken.rawheap
    echo mine >run-end.rawheap
    ln -s nowhere dangling
    refuses "taken.rawheap exists" heaptui capture $app --output taken.rawheap
    refuses "run-end.rawheap exists" heaptui capture $app --output run.rawheap --for 1
    refuses "dangling exists" heaptui capture $app --output dangling
    refuses "give --output a place" heaptui capture $app --output missing/
    same "$(cat taken.rawheap)$(calls)" mine

    mkdir 'my dumps'
    local second
    for second in {0..30}; do
        touch "my dumps/$app-$(date -d "$second seconds" +%Y%m%d-%H%M%S).rawheap"
    done
    captures "$dump" --output 'my dumps'
    [[ $(cat out) == "my dumps/$app"-*-2.rawheap ]] || fail "bad name: $(cat out)"
}

test_dumps_the_start_the_peak_and_the_end() {
    harmony_device "$(variant start)" "$(variant peak)" "$(variant end)"
    given heap '20000 90000 30000'
    exits 0 heaptui capture $app --for 3 --output run.rawheap
    same "$(xargs <out)" "run-start.rawheap run-peak.rawheap run-end.rawheap"
    local moment
    for moment in start peak end; do
        cmp "$(variant $moment)" run-$moment.rawheap
    done
}

test_keeps_the_highest_peak_when_the_app_dies() {
    harmony_device "$(variant start)" "$(variant lower)" "$(variant peak)"
    given heap '20000 60000 90000 exit'
    refuses "ended during the capture" heaptui capture $app --for 60 --output run.rawheap
    contains "$(cat err)" "saved run-start.rawheap; saved run-peak.rawheap"
    same "$(files_here)" "run-peak.rawheap run-start.rawheap"
    cmp "$(variant peak)" run-peak.rawheap
}

test_a_level_heap_has_no_peak() {
    harmony_device "$dump"
    given heap '20000 22000'
    exits 0 heaptui capture $app --for 2 --output run
    same "$(xargs <out)" "run-start run-end"
}

test_pulls_the_watchers_newest_pair() {
    harmony_device
    rm "$DEVICE/running"
    local folder=data/app/el2/100/base/$app/files/jsleak
    fails "leak.check enable.$app" --leak-watcher
    put "$(variant old)" $folder/jsleakwatcher-9-9-900.rawheap
    put "$list" $folder/jsleakwatcher-9-9-900.jsleaklist
    put "$dump" $folder/jsleakwatcher-10-10-1000.rawheap
    put "$list" $folder/jsleakwatcher-10-10-1000.jsleaklist
    put "$list" $folder/jsleakwatcher-10-10-1100.jsleaklist
    captures "$dump" --leak-watcher --output new.rawheap
    cmp "$list" new.jsleaklist
    lacks "$(calls)" "rm "
}

test_reaches_the_watchers_files_through_the_sandbox() {
    harmony_device
    given denied /data/app
    fails "install a debug-signed build" --leak-watcher
    put "$dump" sandbox/data/storage/el2/base/haps/entry/files/1000.rawheap
    put "$list" sandbox/data/storage/el2/base/haps/entry/files/1000.jsleaklist
    captures "$dump" --leak-watcher
}

test_pulls_the_systems_dumps_even_if_cut_short() {
    harmony_device
    rm "$DEVICE/running"
    fails oomdump:enable --oom
    head -c 500 "$dump" >"$scratch_dir/cut"
    put "$scratch_dir/cut" $leak_folder/memleak-js-$app-10-10-20260302000000.rawheap
    put "$dump" $leak_folder/memleak-js-$app-99-99-20260301000000.rawheap
    put "$dump" $leak_folder/memleak-js-$app.lite-5-5-20260303000000.rawheap
    put "$dump" "$leak_folder/memleak-js-$app-1-1-1;touch\${IFS}planted"
    exits 0 heaptui capture $app --oom --timeout 2 --output crash.rawheap
    same "$(xargs <out)" "crash-oom1.rawheap crash-oom2.rawheap"
    cmp "$dump" crash-oom1.rawheap
    cmp "$scratch_dir/cut" crash-oom2.rawheap
    lacks "$(calls)" "rm "
    lacks "$(calls)" planted
}

test_pulls_the_dump_of_an_event() {
    harmony_device
    put "$dump" sandbox/data/storage/el2/log/resourcelimit/RESOURCE_OVERLIMIT_1000_42.log
    captures "$dump" --oom
    contains "$(cat out)" .rawheap
}

run_tests
