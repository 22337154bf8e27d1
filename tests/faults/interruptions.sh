#!/bin/bash
# What other processes can do to one that is indexing: kill it, race it, and change its files.
# shellcheck disable=SC2016 # commands for FAULT_RUN are expanded by the shell that runs them
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"

saving='flock write ftruncate rename'

# struck_by SIGNAL ARGUMENT...
struck_by() {
    local status=0
    { FAULT_RUN="kill -$1 \$PPID" armed "${@:2}" >out || status=$?; } 2>err
    [[ ! -e faulted ]] || same "$status" $((128 + $(kill -l "$1")))
}

killed_and_run_again() {
    struck_by KILL leaks "$1"
    answers faulty-heaptui "$1"
    no_litter
}

test_killed_at_any_point() {
    given_dump
    at_calls "$saving" killed_and_run_again dump
}

test_killed_while_unpacking() {
    given_dump
    gzip dump
    at_calls "flock rename" killed_and_run_again dump.gz
}

signalled() {
    echo old >leaks.json
    struck_by "$1" leaks dump --output leaks.json
    no_litter
    [[ $(<leaks.json) == old ]] || is_right leaks.json
}

test_a_signal_leaves_no_litter_and_no_half_written_output() {
    given_dump
    at_calls "flock write" signalled TERM
    local signal
    for signal in INT HUP XCPU; do
        at_calls "flock ftruncate" signalled $signal
    done
}

test_an_ignored_hangup_stays_ignored() {
    given_dump
    trap '' HUP
    FAULT_CALL=write FAULT_AT=1 FAULT_RUN='kill -HUP $PPID' answers faulty-heaptui
    [[ -e faulted ]]
}

overtaken() {
    FAULT_RUN="FAULT_CALL= faulty-heaptui leaks --format json $1 >other" answers armed "$1"
    [[ ! -e faulted ]] || is_right other
    no_litter
    answers faulty-heaptui "$1"
}

test_another_process_indexes_the_same_file_meanwhile() {
    given_dump
    at_calls "$saving" overtaken dump
    gzip dump
    at_calls "flock rename" overtaken dump.gz
}

test_many_processes_index_one_file_at_once() {
    given_dump app 30000
    local i processes=()
    for i in 1 2 3 4 5 6; do
        heaptui leaks --format json dump >"out$i" &
        processes[i]=$!
    done
    for i in "${!processes[@]}"; do
        wait "${processes[i]}"
        is_right "out$i"
    done
    no_litter
    answers heaptui
}

disturbed_by() {
    FAULT_RUN=$1 answers armed
    answers faulty-heaptui
    no_litter
}

test_the_cache_is_cleared_or_removed_meanwhile() {
    given_dump
    at_calls "flock rename" disturbed_by 'heaptui cache clear >/dev/null'
    at_calls "flock rename" disturbed_by 'rm -rf .cache'
}

# changed_by COMMAND CAUSES
changed_by() {
    cp -p whole dump
    FAULT_RUN=$1 answers_or_refuses "$2" armed leaks --format json dump
    cat err >>errors
    no_litter
}

test_the_dump_shrinks_while_open() {
    given_dump
    cp dump whole
    at_calls "mmap rename" changed_by 'truncate -s 0 dump' 'shrank|changed while|is empty'
    contains "$(cat errors)" "shrank"
}

test_the_dump_is_written_over_while_open() {
    given_dump many-leaks 4000
    make-rawheap no-leaks 4000 repaired
    mv dump whole
    touch -d yesterday whole
    at_calls rename changed_by 'cp repaired dump' 'dump: changed while it was being read'
    contains "$(cat errors)" "changed while"
}

test_the_dump_is_removed_while_open() {
    given_dump
    FAULT_CALL=write FAULT_AT=1 FAULT_RUN='rm dump' answers faulty-heaptui
    [[ ! -e dump ]]
}

test_the_index_shrinks_while_open() {
    given_dump
    answers faulty-heaptui
    point='flock 1' FAULT_RUN="truncate -s 0 $cache/*.index" refuses shrank armed classes dump --output classes.txt
    [[ ! -e classes.txt ]]
    no_litter
    answers faulty-heaptui
}

test_the_dump_is_rewritten_with_the_same_size_and_time() {
    make-rawheap many-leaks 4000 dump
    make-rawheap no-leaks 4000 repaired
    same "$(stat -c %s dump)" "$(stat -c %s repaired)"
    touch -r dump repaired
    exits 1 heaptui leaks --check dump
    dd if=repaired of=dump conv=notrunc status=none
    touch -r repaired dump
    exits 0 heaptui leaks --check dump
}

run_tests
