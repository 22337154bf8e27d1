#!/bin/bash
# Any number of threads gives the same output, in every format. ThreadSanitizer runs these too.
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"

views='summary; leaks; chains; classes; dominators; flame; roots; objects reachable --limit 500'

# is_independent FILE [COMMANDS]
is_independent() {
    local threads
    for threads in 1 2 7; do
        rm -rf .cache
        heaptui "$1" --threads $threads -e "${2:-$views}" >"out$threads"
        cmp out1 "out$threads"
    done
    [[ -s out1 ]]
    heaptui "$1" -e "${2:-$views}" >reopened
    cmp out1 reopened
}

test_rawheap() {
    make-rawheap app 150000 dump
    is_independent dump
    gzip -1 dump
    is_independent dump.gz leaks
}

test_many_leaks_and_weak_maps() {
    make-rawheap many-leaks 60000 dump
    is_independent dump 'leaks --format json; leaks --group cause; chains'
    make-rawheap weak-chain 30000 dump
    is_independent dump
}

test_heapsnapshot() {
    make-rawheap app 80000 dump
    heaptui export dump --threads 1 --output one.heapsnapshot
    heaptui export dump --threads 7 --output seven.heapsnapshot
    cmp one.heapsnapshot seven.heapsnapshot
    is_independent one.heapsnapshot
}

test_hprof() {
    make-hprof dump
    is_independent dump
}

test_perfetto() {
    make-perfetto 150000 dump
    is_independent dump "$views; flame --by paths"
}

test_dart() {
    make-dart 150000 dump >/dev/null
    is_independent dump
}

test_static_rawheap() {
    make-static-rawheap dump
    is_independent dump
}

run_tests
