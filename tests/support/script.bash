# What script tests share. A script sources this, defines functions named test_*, and ends with run_tests. Each test
# runs under `set -e` in an empty folder, which is also its home, and is reported the way cmocka reports.
# shellcheck shell=bash

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=${HEAPTUI_BUILD:-$source_dir/build}
corpus_dir=${HEAPTUI_CORPUS:-$source_dir/../shared/corpus}
scratch_dir=$(mktemp -d)
trap 'rm -rf "$scratch_dir"' EXIT
export PATH="$build_dir:$build_dir/tests/tools:$PATH" LC_ALL=C.UTF-8
unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME NO_COLOR TMUX

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

need_corpus() {
    [[ -d $corpus_dir ]] || exit 77
}

# corpus NAME: prints the path of a corpus file, unpacked if it is stored as .zst. Call need_corpus first.
corpus() {
    local unpacked=$scratch_dir/corpus/$1
    if [[ -e $corpus_dir/$1 ]]; then
        unpacked=$corpus_dir/$1
    elif [[ ! -e $unpacked ]]; then
        mkdir -p "$(dirname "$unpacked")"
        cat "$corpus_dir/$1".zst* | zstd -qd >"$unpacked"
    fi
    printf '%s\n' "$unpacked"
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# exits STATUS COMMAND...: runs the command with its output in the files `out` and `err`.
exits() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [[ $status == "$expected" ]] || fail "exit status $status, not $expected, from: $*" "$(cat err)"
}

# refuses CAUSE COMMAND...: exit status 2, nothing on stdout, and the cause on stderr.
refuses() {
    exits 2 "${@:2}"
    same "$(cat out)" ""
    contains "$(cat err)" "$1"
}

# Runs the tests whose names match $ONLY, or all of them.
run_tests() {
    local name status failed=0
    for name in $(compgen -A function test_ | grep -E "${ONLY:-.}"); do
        mkdir "$scratch_dir/$name"
        (
            set -eu
            cd "$scratch_dir/$name"
            export HOME=$PWD
            "$name"
        )
        status=$?
        case $status in
        0) echo "[       OK ] $name" ;;
        77) echo "[  SKIPPED ] $name" ;;
        *) echo "[  FAILED  ] $name" && failed=1 ;;
        esac
    done
    return "$failed"
}
