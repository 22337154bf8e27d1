# What the tests of faults share. Each works on the file `dump`, whose leaks, found with no fault, are in `expected`.
# shellcheck shell=bash
# shellcheck source=../support/script.bash
. "$(dirname "${BASH_SOURCE[0]}")/../support/script.bash"

cache=.cache/heaptui
# A sanitizer would otherwise take the signal that says that a mapped file shrank.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_sigbus=0 TSAN_OPTIONS=${TSAN_OPTIONS:-}:handle_sigbus=0

# given_dump [SCENE [COUNT]]
given_dump() {
    make-rawheap "${@:-demo}" dump
    heaptui leaks --no-cache --format json dump >expected
}

is_right() {
    cmp -s expected "$1" || fail "$1 is not the right answer:" "$(head -c 300 "$1")"
}

# answers PROGRAM [ARGUMENT...]: it finds the leaks and has nothing else to say. The file is `dump` by default.
answers() {
    (($# > 1)) || set -- "$1" dump
    exits 0 "$1" leaks --format json "${@:2}"
    is_right out
    same "$(cat err)" ""
}

# answers_or_refuses PATTERN COMMAND...: it gives the right answer, or status 2 and one line that matches.
answers_or_refuses() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    if ((status == 0)); then
        is_right out
    elif ((status != 2)) || [[ -s out || $(wc -l <err) != 1 ]] || ! grep -qE "^heaptui: .*($1)" err; then
        fail "exit status $status from: ${*:2}" "$(cat err)"
    fi
}

# There is no draft anywhere, and no seal without its entry.
no_litter() {
    same "$(find . -name '.heaptui-draft-*')" ""
    local seal
    for seal in "$cache"/*.seal; do
        [[ ! -e $seal || -e ${seal%seal}index || -e ${seal%seal}unpacked ]] || fail "orphan: $seal"
    done
}

# at_calls 'FUNCTION...' STEP [ARGUMENT...]: runs STEP with an empty cache and faulty-heaptui armed for the first call
# of a function, then for later ones until it makes no more. After the first dozen calls the stride widens.
# inject.c explains FAULT_RUN.
at_calls() {
    local function at
    for function in $1; do
        for ((at = 1; ; at += at < 12 ? 1 : at / 4)); do
            rm -rf .cache faulted
            point="$function $at"
            trap 'echo "at $point" >&2' EXIT
            "${@:2}"
            trap - EXIT
            [[ -e faulted ]] || break
        done
        ((at > 1)) || fail "$function was never called"
    done
}

# armed ARGUMENT...: runs the program with the fault at the point that at_calls has come to. A shell ignores some
# signals for what it runs in the background, and the program would respect that.
armed() {
    FAULT_CALL=${point% *} FAULT_AT=${point#* } env --default-signal faulty-heaptui "$@"
}

is_sanitized() {
    grep -qaE '__[at]san_init' "$build_dir/heaptui"
}

# A sanitizer needs terabytes of address space, so it cannot run under a limit on that.
need_no_sanitizer() {
    ! is_sanitized || exit 77
}
