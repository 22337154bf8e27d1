# Resizing, suspending, cancelling, and the state of the terminal after every kind of exit.
# shellcheck shell=bash source=screen.bash
. "$(dirname "$0")/screen.bash"

test_gives_the_terminal_back_after_a_signal() {
    local signal
    configure "set mouse"
    ulimit -c 0
    for signal in HUP INT QUIT TERM ABRT; do
        explore "$demo"
        kill -s "$signal" "$(<pid)"
        ends_with $((128 + $(kill -l "$signal")))
    done
}

test_gives_the_terminal_back_after_a_bad_file() {
    echo "no dump" >notes.txt
    launch 80x24 heaptui notes.txt
    ends_with 2
    sees "heaptui: notes.txt: "
}

test_gives_the_terminal_back_when_the_dump_shrinks() {
    cp "$demo" shrinking.rawheap
    # A sanitizer would take the signal for itself.
    launch 120x40 ASAN_OPTIONS=handle_sigbus=0 heaptui shrinking.rawheap
    sees "28 leaked" "zoom +1\.5"
    truncate -s 0 shrinking.rawheap
    press j
    ends_with 2
    sees "heaptui: the dump or its index shrank"
}

test_ends_when_the_terminal_hangs_up() {
    local keys
    for keys in j :; do
        launch 80x24 sh -c "trap '' HUP; exec heaptui $demo"
        sees "28 leaked"
        press "$keys"
        tmux set -s exit-empty off \; kill-session
        waits_for test -e status
        same "$(<status)" 2
    done
}

test_refuses_a_terminal_that_cannot_draw() {
    launch 120x24 TERM=dumb heaptui "$demo"
    ends_with 2
    sees "the terminal type 'dumb' cannot show the explorer"
}

test_reads_keys_while_the_dump_comes_through_a_pipe() {
    launch 80x24 sh -c "gzip <$demo | heaptui -"
    sees "28 leaked"
    press 3
    sees "─ Classes"
    quits
}

test_suspends_at_the_prompt_and_comes_back_to_another_size() {
    in_terminal 120x40 env TERM=tmux-256color PS1='ready> ' bash --norc -i
    sees "^ready>"
    # Under a script, which must stop as well for the shell to notice.
    types "sh -c 'heaptui $demo; echo ended with \$?'"$'\r'
    sees "28 leaked"
    press : r o C-z
    sees "Stopped"
    waits_for has_the_terminal_back
    resize 80x24
    types $'fg\r'
    sees "^:ro$" "^─ Leaks ─{66} 1/8 ─$"
    types $'ots\r'
    sees "─ Roots"
    press Q
    sees "ended with 0"
}

test_lays_out_again_at_any_size() {
    explore "$demo"
    press G
    resize 59x24
    sees "─ Leaks.* 8/8" "▸ BannerNode" "!Retainers"
    resize 30x8
    sees "KiB +▸ BannerNode"
    resize 20x5
    sees "Window too small"
    press k 5 l j '?' Space q q : x
    resize 2x2
    resize 200x50
    sees "^:x$" "┬─ 购物车 @"
    press C-c
    quits
}

# A pipe that stays open and silent makes work that never ends.
stall() {
    mkfifo stalled
    exec 3<>stalled
}

test_cancels_loading() {
    stall
    launch 120x40 heaptui stalled
    sees "heaptui +stalled" "Esc cancels"
    resize 80x24
    sees "Esc cancels"
    press Escape
    ends_with 2
    launch 80x24 heaptui stalled
    sees "Esc cancels"
    quits
}

test_quits_long_work_by_the_key_that_is_bound_to_quit() {
    stall
    configure "bind Q none" "bind Z quit"
    explore "$demo"
    runs "diff stalled"
    sees "Esc cancels"
    press Q
    resize 80x24
    sees "Esc cancels"
    press Escape
    sees "Cancelled"
    runs "diff stalled"
    sees "Esc cancels"
    press Z
    ends_with 0
}

test_cancels_long_work_and_goes_on() {
    stall
    explore "$demo"
    runs "diff stalled"
    sees "Esc cancels" "─ Leaks"
    press Escape
    sees "Cancelled"
    press j
    sees "┬─ CheckoutAbility @"
    quits
}

test_repaints() {
    explore "$demo"
    sees "┬─ ImagePreview @"
    printf '\e[H\e[2Jnoise' >"$(tmux display-message -p '#{pane_tty}')"
    sees "^noise"
    press C-l
    sees "28 leaked" "!noise"
    quits
}

test_survives_the_tour_and_sends_nothing_while_idle() {
    exits 0 tour heaptui "$demo"
    contains "$(<out)" $'idle-bytes\t0\tB'
    contains "$(<out)" $'cut-message\t'
    contains "$(<out)" $'filter-property\t'
}

run_tests
