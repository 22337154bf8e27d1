#!/usr/bin/env bash
# Perfetto traces through the command line, and the flame chart against the tables of Perfetto's own tests.
# shellcheck source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# table FILE TEST: the rows of an upstream table, as a JSON array of objects.
table() {
    jq --arg file "$1" --arg test "$2" \
        '.files[$file].upstream[] | select(.test == $test) | .columns as $columns
         | .rows | map([$columns, .] | transpose | map({(.[0]): .[1]}) | add)' "$(corpus perfetto/expected.json)"
}

# flame FILE TREE: every node, with its depth and the class of its parent.
flame() {
    heaptui flame --by "$2" --format json "$(corpus "perfetto/$1")" |
        jq '[foreach .rows[] as $row ([]; .[:$row.depth // 0] + [$row.class]; $row + {depth: (length - 1), parent: .[-2]})]'
}

# lines FORMAT: a sorted line for each row on the input. `spelt` gives a root's kind upstream's spelling, which has no heap.
lines() {
    jq -r 'def spelt: sub(" \\[(?<kind>[^]]+)].*"; " [ROOT_\(.kind | ascii_upcase | gsub(" "; "_"))]"); .[] | '"\"$1\"" | sort
}

test_flame_by_paths_is_perfettos() {
    need_corpus
    local pair
    for pair in heap_graph:heap_graph_flamegraph_2 heap_graph_baseapk:heap_graph_flamegraph \
        heap_graph_legacy:heap_graph_flamegraph heap_graph_duplicate_flamegraph:heap_graph_duplicate_flamegraph; do
        table "${pair%:*}.pftrace" "${pair#*:}" | lines '\(.depth) \(.name) \(.count) \(.cumulative_size)' >expected
        [[ -s expected ]] || fail "no table for $pair"
        same "$(flame "${pair%:*}.pftrace" paths | lines '\(.depth) \(.name | spelt) \(.count) \(.bytes)')" "$(cat expected)"
    done
}

test_flame_merges_like_perfettos_class_trees() {
    need_corpus
    local file=heap_graph_for_aggregation.pftrace
    same "$(flame "$file" paths | lines '\(.class) \(.count) \(.bytes)')" \
        "$(table "$file" heap_graph_class_summary_tree | lines '\(.name) \(.self_count) \(.cumulative_size)')"
    file=heap_graph_for_class_loader_dedup.pftrace
    same "$(flame "$file" paths | lines '\(.parent) \(.class) \(.count)')" \
        "$(table "$file" heap_graph_class_tree_dedups_class_loaders | lines '\(.parent_name) \(.name) \(.self_count)')"
    same "$(flame "$file" dominators | lines '\(.parent) \(.class) \(.count)')" \
        "$(table "$file" heap_graph_dominator_class_tree_dedups_class_loaders |
            lines '\(.parent_name) \(.name) \(.self_count)')"
}

test_flame_takes_roots_in_order_of_class_name() {
    need_corpus
    local file
    for file in heap_graph_root_sorting.pftrace heap_graph_root_sorting_reverse.pftrace; do
        same "$(flame "$file" paths | jq -r '.[] | select(.class == "Child").parent')" \
            "$(table "$file" "${file%.*}" | lines '\(.parent_of_child)')"
    done
}

test_flame_has_huge_and_native_sizes() {
    need_corpus
    local file=heap_graph_huge_size.pftrace
    same "$(flame "$file" paths | jq '.[0].bytes')" \
        "$(table "$file" heap_graph_flamegraph_matches_objects | lines '\(.total_flamegraph_size)')"
    file=heap_graph_native_size.pftrace
    same "$(flame "$file" paths | jq 'map(select(.name | startswith("[native]")))' | lines '\(.depth) \(.name) \(.count) \(.native_bytes)')" \
        "$(table "$file" heap_graph_native_size_flamegraph | lines '\(.depth) \(.name | rtrimstr(" [ROOT_JAVA_FRAME]")) \(.count) \(.size)')"
}

test_filtered_flame_is_perfettos_focused_one() {
    need_corpus
    local file=heap_graph_branching.pftrace
    same "$(heaptui flame --by paths --format json "$(corpus "perfetto/$file")" 'RootNode or LeftChild' | jq .rows |
        lines '\(.depth) \(.name | spelt) \(.bytes)')" \
        "$(table "$file" heap_graph_flamegraph_focused | lines '\(.depth) \(.name) \(.cumulative_size)')"
}

# The figures are from a separate breadth-first search by the rules of Perfetto's class_tree.sql.
test_flame_breaks_ties_as_perfetto_does() {
    need_corpus
    heaptui flame --by paths --format folded "$(corpus perfetto/android-one-dump.pftrace)" | sort >stacks
    same "$(wc -l <stacks) $(cksum <stacks)" "7324 1036585842 698395"
}

# Likewise. This heap has a zygote, and bitmaps with native sizes.
test_flame_splits_by_root_and_heap_and_draws_native_sizes() {
    make-perfetto 20000 trace
    heaptui flame --by paths --format folded trace | sort >stacks
    contains "$(cat stacks)" "java.lang.String [VM internal] (zygote heap) 43850"
    contains "$(cat stacks)" ";android.graphics.Bitmap;[native] android.graphics.Bitmap 1286144"
    same "$(cksum <stacks)" "1518183069 26528"
}

test_classes_agree_with_perfettos_aggregation() {
    need_corpus
    local file=heap_graph_for_aggregation.pftrace
    same "$(heaptui classes --format json "$(corpus "perfetto/$file")" | jq .rows |
        lines '\(.class) \(.count) \(.shallow_bytes) \(.retained_bytes)')" \
        "$(table "$file" heap_graph_aggregation | lines '\(.type_name) \(.obj_count) \(.size_bytes) \(.dominated_size_bytes)')"
}

test_real_heap_shows_its_leaked_services() {
    need_corpus
    exits 1 heaptui leaks --check "$(corpus perfetto/android-one-dump-zstd.pftrace)"
    contains "$(cat out)" "2 leaked objects"
    contains "$(cat out)" "leakAllTheBinders[*].service"
}

test_graph_without_leaks_cannot_tell() {
    need_corpus
    exits 3 heaptui leaks --check "$(corpus perfetto/heap_graph.pftrace)"
    contains "$(cat out)" "no property values"
}

test_series_is_listed_picked_and_compared() {
    make-perfetto --series 2000 trace
    contains "$(heaptui dumps trace)" "com.example.feed (pid 4200) native heap samples · 4.000 s"
    contains "$(heaptui leaks trace --dump 2)" "com.example.feed.SyncService"
    contains "$(heaptui diff trace | grep 'feed.Post ')" "grew"
    refuses "no property values" heaptui objects trace --dump 2 '.mDestroyed == true'
}

test_samples_are_shown_as_calls() {
    make-perfetto --series 10 trace
    same "$(heaptui calls trace --dump 4 --format json | jq -r '.rows[1] | "\(.name) \(.bytes) \(.count)"')" \
        "feed::Cache::put(int) 819200 200"
    same "$(heaptui calls trace --dump 3 --bottom-up --format json | jq -r '.rows[0] | "\(.name) \(.count)"')" "malloc 110"
    refuses "objects" heaptui classes trace --dump 4
}

test_java_samples_are_labelled() {
    need_corpus
    contains "$(heaptui flame --dump 2 "$(corpus perfetto/art-allocations.pftrace)")" "not live memory"
    contains "$(heaptui diff "$(corpus perfetto/art-allocations.pftrace)")" "+800 KiB"
}

run_tests
