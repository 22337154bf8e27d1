# JSON snapshots and export, as a user meets them.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# values KEY COMMAND...: the values of a key in the command's JSON, sorted.
values() {
    heaptui "${@:2}" --format json | grep -oE "\"$1\": ?(\"[^\"]*\"|[0-9]+)" | sed -E 's/^[^:]*: ?//' | sort
}

test_both_ark_writers_show_the_same_leaks() {
    make-snapshot ark runtime
    make-snapshot ark-translated translated
    same "$(values leaked_objects leaks runtime)" 4
    same "$(values signature leaks translated)" "$(values signature leaks runtime)"
}

test_detached_dom_leaks_and_node_bindings_do_not() {
    make-snapshot v8 page
    exits 1 heaptui leaks --check page
    contains "$(cat out)" "Detached <section>"
    lacks "$(cat out)" BindingData
}

test_sorted_keys_put_the_header_far_from_the_start() {
    local writer
    for writer in ark-translated v8; do
        make-snapshot $writer whole
        { printf '{"edges":[%100000s' '' && tr '\1-\37' ' ' <whole | jq -Sc . | tail -c +11; } >sorted
        gzip <sorted >packed
        same "$(values signature leaks sorted)" "$(values signature leaks whole)"
        same "$(heaptui leaks --format json packed)" "$(heaptui leaks --format json sorted)"
    done
    echo '{"edges":[1,2],"nodes":[1,2]}' >graph
    refuses "is not a heap dump" heaptui summary graph
}

test_a_snapshot_cut_short_is_never_clean() {
    make-snapshot ark whole
    head -c "$(($(wc -c <whole) * 2 / 3))" whole >part
    exits 3 heaptui leaks --check part
    contains "$(heaptui summary part)" "Cut short"
}

test_an_export_that_loses_leak_tests_is_never_clean() {
    make-dart 2000 app >/dev/null
    heaptui export app --output exported.heapsnapshot
    exits 3 heaptui leaks --check exported.heapsnapshot
    contains "$(heaptui summary exported.heapsnapshot)" "cannot run on an export"
}

test_shop_leaks_alike_in_every_form() {
    need_corpus
    local raw file
    raw=$(corpus ark/shop/shop.v1.rawheap)
    heaptui export "$raw" --output exported.heapsnapshot
    for file in "$(corpus ark/shop/shop.runtime.heapsnapshot)" \
        "$(corpus ark/shop/shop.v1.translated.heapsnapshot)" exported.heapsnapshot; do
        same "$(values leaked_objects leaks "$file")" 583
        same "$(values signature leaks "$file")" "$(values signature leaks "$raw")"
    done
    same "$(values retained_bytes classes exported.heapsnapshot)" "$(values retained_bytes classes "$raw")"
}

test_a_leak_list_joins_a_translated_dump_without_flags() {
    need_corpus
    local file
    file=$(corpus ark/shop/shop.watcher.v2.translated.heapsnapshot)
    exits 3 heaptui leaks --check "$(corpus ark/shop/shop.v2.translated.heapsnapshot)"
    same "$(values leaked_objects leaks "$file" --leak-list "$(corpus ark/shop/shop.watcher.v2.jsleaklist)")" 583
}

test_chromium_leaks_its_planted_elements() {
    need_corpus
    local file
    file=$(corpus v8/chromium-detached.heapsnapshot)
    same "$(values leaked_objects leaks "$file")" 79
    contains "$(heaptui leaks "$file")" rowCache
}

run_tests
