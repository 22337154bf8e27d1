# What screen tests share. Each test runs the real program in a tmux server of its own, presses keys, and waits
# until the screen shows what it should.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "${BASH_SOURCE[0]}")/../support/script.bash"

unset COLUMNS LINES VISUAL EDITOR ESCDELAY
demo=$scratch_dir/demo.rawheap
make-rawheap demo "$demo"

tmux() {
    command tmux -u -f /dev/null -S .tmux "$@"
}

# in_terminal COLUMNSxLINES COMMAND...
in_terminal() {
    type -P tmux >/dev/null || exit 77
    trap 'tmux kill-server 2>/dev/null || true' EXIT
    # Any earlier session ends only once this one keeps the server alive.
    tmux new-session -d -x "${1%x*}" -y "${1#*x}" "${@:2}" \; set -g status off \; set -g set-clipboard on \; \
        kill-session -a
}

# launch COLUMNSxLINES [NAME=VALUE...] heaptui ARGUMENT...: notes its process id, and later how it ended.
launch() {
    rm -f pid status
    # shellcheck disable=SC2016 # the shell in the terminal expands these
    in_terminal "$1" bash -c 'stty -g >modes-before; trap : HUP INT QUIT
        sh -c "echo \$\$ >pid; exec env \"\$@\"" - "$@"; code=$?
        stty -g >modes-after; echo $code >status.new; mv status.new status; read -r' - TERM=tmux-256color "${@:2}"
}

# explore ARGUMENT...: at 120x40, up to the first view.
explore() {
    launch 120x40 heaptui "$@"
    sees "Summary"
}

screen() {
    tmux capture-pane -p
}

# With the escape sequences of its colours and attributes.
styled_screen() {
    tmux capture-pane -p -e -N
}

# waits_for COMMAND...
waits_for() {
    local deadline=$((SECONDS + ${PATIENCE:-60}))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*" "$(screen)"
        sleep 0.02
    done
}

# showing PATTERN...: whether each extended regular expression matches a line, or with ! before it matches none.
showing() {
    local text pattern
    text=$(screen)
    for pattern; do
        if [[ $pattern == '!'* ]]; then
            ! grep -qE -- "${pattern#!}" <<<"$text" || return 1
        else
            grep -qE -- "$pattern" <<<"$text" || return 1
        fi
    done
}

sees() {
    waits_for showing "$@"
}

# press KEY...: by tmux's names.
press() {
    tmux send-keys -- "$@"
}

types() {
    tmux send-keys -l -- "$1"
}

runs() {
    types ":$1"$'\r'
}

# find_row PATTERN
find_row() {
    types "/$1"$'\r'
}

resize() {
    tmux resize-window -x "${1%x*}" -y "${1#*x}"
}

configure() {
    mkdir -p .config/heaptui
    printf '%s\n' "$@" >.config/heaptui/config
}

# reports FORMAT VALUE: whether tmux says so of the terminal.
reports() {
    [[ $(tmux display-message -p "$1") == "$2" ]]
}

has_the_terminal_back() {
    reports '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag} #{mouse_any_flag}' '0 1 0 0'
}

# ends_with STATUS: and leaves the terminal as it found it.
ends_with() {
    waits_for test -e status
    [[ $(<status) == "$1" ]] || fail "exit status $(<status), not $1" "$(screen)"
    same "$(<modes-after)" "$(<modes-before)"
    waits_for has_the_terminal_back
}

# Under a sanitizer, a leak or a fault shows in the status.
quits() {
    press Q
    ends_with 0
}
