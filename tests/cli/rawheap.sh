#!/bin/bash
# Rawheaps of every revision and in every state, through the program.
# shellcheck source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# verdict ARGUMENT...: prints the verdict and the number of leaked objects.
verdict() {
    heaptui leaks --format json "$@" | jq -r '"\(.verdict) \(.leaked_objects)"'
}

test_small_scenes() {
    make-rawheap demo demo
    same "$(verdict demo)" "leaks 28"
    same "$(heaptui leaks --format json demo | jq -c .flagged)" '[{"class":"DownloadTask","count":2}]'
    make-rawheap --bare demo bare
    same "$(verdict bare)" "leaks 28"
    make-rawheap --v2 demo v2
    same "$(verdict v2)" "unknown 0"
    make-rawheap clean clean
    same "$(verdict clean)" "clean 0"
    make-rawheap hostile hostile
    same "$(verdict hostile)" "leaks 9"
    refuses "no scene called" make-rawheap nonsense file
}

test_a_clean_dump_that_is_cut_short_is_not_clean() {
    make-rawheap --bare clean whole
    head -c -40 whole >short
    same "$(verdict short)" "unknown 0"
    contains "$(heaptui summary short)" "Cut short"
    head -c 200 whole >stub
    refuses "cut short before its first object" heaptui leaks stub
}

test_metadata_that_does_not_fit_is_never_clean() {
    need_corpus
    make-rawheap --bare clean bare
    same "$(verdict --metadata "$(corpus ark-revisions/metadata/7.0.json)" bare)" "clean 0"
    iconv -t UTF-16 "$(corpus ark-revisions/metadata/7.0.json)" >wide.json
    same "$(verdict --metadata wide.json bare)" "clean 0"
    local wrong
    wrong=$(corpus ark-revisions/metadata/6.0.json)
    same "$(verdict --metadata "$wrong" bare)" "unknown 0"
    contains "$(heaptui summary --metadata "$wrong" bare)" "does not fit"
}

test_revisions_with_property_names_show_their_leaks() {
    need_corpus
    local name
    for name in d-weekly-v1 e-7.0beta1-v1-oom f-7.0-v1 f-7.0-v1-refs-dangling; do
        same "$(verdict "$(corpus "ark-revisions/$name.rawheap")")" "leaks 9"
    done
    for name in a-5.0.3-v1 b-5.1-v1 c-6.0-v1 c-6.0-v2 f-7.0-v2; do
        same "$(verdict "$(corpus "ark-revisions/$name.rawheap")")" "unknown 0"
    done
}

run_tests
