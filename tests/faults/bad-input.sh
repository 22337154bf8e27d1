#!/bin/bash
# What is no dump, or a broken one, gets status 2 and one line that names the file and the cause.
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"

# is_refused FILE CAUSE
is_refused() {
    local command
    for command in summary 'leaks --check' 'classes --format json' 'report --output report.html'; do
        # shellcheck disable=SC2086 # the command has options
        refuses "$2" heaptui $command "$1"
        contains "$(cat err)" "heaptui: $1: "
        same "$(wc -l <err)" 1
    done
    same "$(find . -name report.html -o -name '*.index')" ""
    no_litter
}

test_what_is_no_dump() {
    is_refused missing "No such file"
    : >empty
    is_refused empty "is empty"
    mkdir folder
    is_refused folder "empty folder"
    echo 'Dear diary' | tee text >folder/text
    is_refused text "not a heap dump"
    is_refused folder "no heap dump"
    is_refused text/below "Not a directory"
    head -c 100000 /dev/zero >zeros
    is_refused zeros "not a heap dump"
    ln -s loop loop
    is_refused loop "symbolic links"
    refuses "standard input: is empty" heaptui leaks - </dev/null
}

test_a_name_cannot_break_the_line_or_steer_the_terminal() {
    refuses "No such file" heaptui leaks $'two\nlines\e[2J'
    same "$(wc -l <err)" 1
    lacks "$(cat err)" $'\e'
}

# loads_or_is_refused FILE
loads_or_is_refused() {
    local status=0
    heaptui leaks --no-cache "$1" >out 2>err || status=$?
    ((status == 0)) && return
    same "$status $(wc -l <err) $(wc -c <out)" "2 1 0"
    contains "$(cat err)" "heaptui: $1: "
    lacks "$(cat err)" "out of memory"
    ((++refusals))
}

# A rawheap starts with its header and first counts, and ends with the table of its sections.
test_corrupt_offsets_and_counts() {
    make-rawheap --bare demo dump
    local size offset refusals=0
    size=$(stat -c %s dump)
    for offset in $(seq 0 4 60) $(seq $((size - 64)) 4 $((size - 4))); do
        cp dump "corrupt-at-$offset"
        printf '\xf0\xff\xff\x7f' | dd of="corrupt-at-$offset" bs=1 seek="$offset" conv=notrunc status=none
        loads_or_is_refused "corrupt-at-$offset"
    done
    ((refusals > 0))
}

run_tests
