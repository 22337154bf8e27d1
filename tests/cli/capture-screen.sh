# Capture in the explorer, which runs in a tmux server of the test's own.
# shellcheck shell=bash source=../device/setup.bash
. "$(dirname "$0")/../device/setup.bash"

clean=$scratch_dir/clean leaky=$scratch_dir/leaky
make-rawheap clean "$clean"
make-rawheap demo "$leaky"

terminal() {
    tmux -u -f /dev/null -S "$DEVICE/tmux" "$@"
}

# start ARGUMENTS...
start() {
    command -v tmux >/dev/null || exit 77
    trap '(($? == 0)) || terminal capture-pane -p >&2; terminal kill-server 2>/dev/null || true' EXIT
    terminal new-session -d -x 120 -y 30 heaptui "$@"
}

# shows REGEX
shows() {
    [[ $(terminal capture-pane -p) =~ $1 ]]
}

test_picks_a_device_once_and_compares() {
    harmony_device "$clean" "$leaky"
    given targets "$(target PHONE1 Connected)" "$(target PHONE2 Connected)"
    start capture $app
    eventually shows "Capture from which device"
    eventually shows 'PHONE2 \(HarmonyOS, localhost\)'
    terminal send-keys 2
    eventually shows "Saved $app-"
    terminal send-keys :capture Enter
    eventually shows "leaked OrderRow +0 → 12"
    same "$(files_here | wc -w)" 2
    same "$(grep -c '^hdc -t PHONE2 file recv' "$DEVICE/calls")" 2
    [[ ! -e $DEVICE/saw-terminal ]] || fail "hdc could reach the terminal"
}

test_shows_a_pull_and_cancels_it() {
    harmony_device "$leaky"
    given transfer held
    start "$clean"
    eventually shows "objects"
    terminal send-keys ":capture $app" Enter
    eventually shows "Pulling the dump .* (49|50)% .* from PHONE1"
    terminal send-keys Escape
    eventually hung_has_died
    eventually shows Cancelled
    same "$(files_here)" ""
}

test_shows_the_heap_and_opens_the_diff() {
    harmony_device "$clean" "$leaky"
    given heap 20480
    start capture $app --for 3
    eventually shows "Heap 20.0 MiB"
    eventually shows "-start.rawheap → .*leaked OrderRow +0 → 12"
}

run_tests
