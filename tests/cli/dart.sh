# Dart and Flutter heap snapshots, as a user meets them.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

app=$scratch_dir/app.dartheap
closed_pages=$(make-dart 5000 "$app")

test_closed_pages_leak_and_widgets_do_not() {
    exits 1 heaptui leaks --check --format json "$app"
    same "$(jq -c '[.clusters[] | [.class, .kind, .count]]' out)" \
        "[[\"_ShopPageState\",\"State\",$closed_pages],[\"StatefulElement\",\"Element\",$closed_pages]]"
    same "$(jq '.clusters[0].native_bytes' out)" $((closed_pages * 65536))
    same "$(jq -c '[.clusters[].chains[].held_by_leak]' out)" '[false,true]'
}

test_the_fix_is_to_remove_the_listeners() {
    heaptui fix --format json "$app" leaked >out
    same "$(jq -c '[.cuts[].count]' out)" "[$closed_pages]"
    same "$(heaptui --format json "$app" -e "$(jq -r '.cuts[0].command' out); leaks" | jq .leaked_objects)" 0
}

test_filters_know_flutters_base_classes() {
    heaptui objects --format json "$app" 'is Element and ._lifecycleState._name == "defunct"' >out
    same "$(jq '.rows | length' out)" "$closed_pages"
    heaptui objects --format json "$app" 'is State and ._element == null' >out
    same "$(jq '.rows | length' out)" "$closed_pages"
}

test_a_cut_snapshot_says_so() {
    head -c $(($(wc -c <"$app") / 2)) "$app" >half
    exits 3 heaptui leaks --check half
    contains "$(heaptui summary half)" "Cut short"
}

test_the_planted_leaks_and_no_others() {
    need_corpus
    local name expected
    for name in leaky-1.dartheap leaky-2.dartheap; do
        heaptui leaks --format json "$(corpus "dart/$name")" >out
        expected=$(jq -c --arg name "$name" '.files[$name].flutter | [.disposed_states, .defunct_elements]' \
            "$(corpus dart/expected.json)")
        same "$(jq -c '[.clusters[] | .ids | map(tonumber) | sort]' out)" "$expected"
        same "$(jq -c '[.clusters[].chains | length]' out)" '[1,1]'
    done
}

test_diff_follows_each_leak_from_round_to_round() {
    need_corpus
    heaptui diff --format json "$(corpus dart/leaky-1.dartheap)" "$(corpus dart/leaky-2.dartheap)" >out
    same "$(jq -c '[.rows[] | select(.class == "Shopper") | .count_delta]' out)" '[100]'
    same "$(jq -c '[.leaks[] | [.class, .counts]]' out)" '[["ChatState",[25,50]],["StatefulElement",[4,8]]]'
}

run_tests
