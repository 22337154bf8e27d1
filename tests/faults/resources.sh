#!/bin/bash
# Running out of disk, memory and threads, and output that nobody reads.
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"

works_all_the_same() {
    answers armed "$@"
    no_litter
    answers faulty-heaptui "$@"
}

test_the_disk_fills_while_indexing() {
    given_dump
    at_calls "write ftruncate rename" works_all_the_same
}

test_the_file_system_has_no_locks() {
    given_dump
    at_calls flock works_all_the_same
}

unpacks_or_refuses() {
    answers_or_refuses 'No space left' armed leaks --format json dump.gz
    cat err >>errors
    no_litter
    answers faulty-heaptui dump.gz
}

test_the_disk_fills_while_unpacking() {
    given_dump
    gzip dump
    at_calls "write rename" unpacks_or_refuses
    contains "$(cat errors)" "XDG_CACHE_HOME"
}

# limited --RESOURCE KILOBYTES ARGUMENT...
limited() {
    timeout 60 prlimit "$1=$(($2 * 1024))" heaptui "${@:3}"
}

test_files_may_not_grow() {
    given_dump app 5000
    limited --fsize 16 leaks --format json dump | cat >out
    is_right out
    echo old >objects.json
    refuses "objects.json: File too large" limited --fsize 16 objects dump reachable --output objects.json
    same "$(cat objects.json)" old
    refuses "File too large" limited --fsize 16 export dump --output heap.heapsnapshot
    [[ ! -e heap.heapsnapshot ]]
    no_litter
    answers heaptui
}

test_the_output_is_full_or_closed() {
    given_dump
    local format
    for format in text json csv markdown html; do
        refuses "No space left" heaptui leaks --format $format dump --output /dev/full
        refuses "standard output: No space left" sh -c "heaptui leaks --format $format dump >/dev/full"
    done
    refuses "No space left" sh -c 'heaptui --version >/dev/full'
    refuses "No space left" sh -c 'heaptui cache clear >/dev/full'
    refuses "standard output" sh -c 'heaptui leaks dump >&-'
    answers heaptui
}

test_the_pipe_is_closed() {
    given_dump app 30000
    local command
    for command in 'objects reachable --limit 0' 'objects reachable --format json'; do
        env --default-signal=PIPE heaptui dump -e "$command" 2>err | head -c 1 >/dev/null
        same "${PIPESTATUS[0]} $(cat err)" "141 "
        env --ignore-signal=PIPE heaptui dump -e "$command" 2>err | head -c 1 >/dev/null
        same "${PIPESTATUS[0]}" 2
        contains "$(cat err)" "Broken pipe"
    done
    no_litter
}

starved() {
    answers_or_refuses memory "$@" leaks --format json dump
    cat err >>errors
    no_litter
}

test_any_large_allocation_fails() {
    given_dump app 30000
    at_calls "mmap mremap" starved armed
    contains "$(cat errors)" "out of memory"
}

test_memory_is_limited() {
    need_no_sanitizer
    given_dump app 30000
    # From a little more than it takes to start the program, until there is enough.
    local kilobytes=4000
    until limited --as $kilobytes --version >/dev/null 2>&1; do
        ((kilobytes += 1000))
    done
    for ((step = 250; ; step += step / 8)); do
        rm -rf .cache
        starved limited --as $((kilobytes + step))
        [[ ! -s out ]] || break
        ((step < 1000000)) || fail "a gigabyte is not enough"
    done
    contains "$(cat errors)" "out of memory"
    answers heaptui
}

test_no_more_threads_can_be_started() {
    given_dump app 30000
    at_calls pthread_create works_all_the_same dump --threads 3
}

run_tests
