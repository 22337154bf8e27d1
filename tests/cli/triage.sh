#!/bin/bash
# Ranking the leaks of many dumps, on one machine and spread over jobs.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"
# shellcheck source=json.bash
. "$(dirname "$0")/json.bash"

make_fleet() {
    mkdir -p fleet/more
    make-rawheap demo fleet/a
    make-rawheap --oom demo fleet/more/b
    make-rawheap clean fleet/c
    make-rawheap --v2 demo fleet/d
    make-rawheap hostile fleet/e
    zstd -q --rm fleet/e
}

test_signatures_are_ranked_by_dumps_and_then_by_bytes() {
    make_fleet
    same "$(ask '[.dumps, .verdicts]' triage fleet)" '[5,{"leaks":3,"clean":1,"unknown":1}]'
    same "$(jq -c '[.rows[] | [.dumps, .retained_bytes + .native_bytes]] | . == (sort | reverse)' answer.json)" true
    same "$(jq -c '.rows[0] | [.classes, .count, .native_bytes, .files]' answer.json)" \
        "[[\"ImagePreview\"],8,$((96 << 20)),[\"fleet/a\",\"fleet/more/b\"]]"
    same "$(find . -path './.cache/*' -type f)" ""
}

test_it_goes_on_past_bad_files() {
    make_fleet
    echo words >fleet/notes
    head -c 100 fleet/a >fleet/0-stub
    tar -cf fleet/both.tar -C fleet 0-stub a
    same "$(ask '[.dumps, [.failed[].file]]' triage fleet missing)" \
        '[6,["fleet/0-stub","fleet/both.tar: 0-stub","fleet/notes","missing"]]'
    contains "$(heaptui triage fleet)" "Passed over fleet/notes: is not a heap dump"
    refuses "fleet/notes: is not a heap dump" heaptui triage fleet/notes
}

test_check() {
    make_fleet
    exits 1 heaptui triage --check fleet
    exits 0 heaptui triage --check fleet/c
    exits 3 heaptui triage --check fleet/c fleet/d
    exits 3 heaptui triage --check fleet/c missing
    heaptui leaks fleet/a --output known.json
    exits 0 heaptui triage --check --baseline known.json fleet/a fleet/more
    exits 1 heaptui triage --check --baseline known.json fleet
}

test_spread_by_gnu_parallel() {
    command -v parallel >/dev/null || exit 77
    make_fleet
    local dumps=(fleet/a fleet/c fleet/d fleet/e.zst fleet/more/b) ranking='del(.rows[].files)' expected
    expected=$(ask "$ranking" triage fleet)
    parallel 'heaptui leaks --no-cache --format json {} --output {}.json' ::: "${dumps[@]}"
    same "$(ask "$ranking" triage "${dumps[@]/%/.json}")" "$expected"
    # A dump with its saved leaks beside it counts once.
    same "$(ask "$ranking" triage fleet)" "$expected"
    rm "${dumps[@]}"
    same "$(ask "$ranking" triage fleet)" "$expected"
}

run_tests
