# Version 3 rawheaps, as a user meets them.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

app=$scratch_dir/app.rawheap
make-static-rawheap "$app"

test_the_rules_of_dynamic_arkts_apply() {
    exits 1 heaptui leaks --check --format json "$app"
    same "$(jq -c '[.clusters[] | [.class, .kind, .count]]' out)" '[["app.BannerNode","FrameNode",1]]'
    same "$(jq -c '[.flagged[] | [.class, .count]]' out)" '[["app.Page",2]]'
}

test_half_of_a_pair_says_so() {
    contains "$(heaptui summary "$app")" "static half of a hybrid pair"
    contains "$(heaptui roots "$app")" "@7847 in the dynamic half"
}

test_a_dump_cut_before_its_classes_is_never_clean() {
    head -c $(($(wc -c <"$app") * 6 / 10)) "$app" >part
    exits 3 heaptui leaks --check part
    contains "$(heaptui summary part)" "Cut short"
}

test_pages_without_a_base_class_are_flagged_and_no_leaks() {
    need_corpus
    local name
    for name in static-v3 static_jsheap-4242-1767225600000; do
        heaptui leaks --format json "$(corpus "ark-revisions/$name.rawheap")" >out
        same "$(jq -c '[.leaked_objects, (.flagged[] | .class, .count)]' out)" '[0,"app.DetailPage",4]'
    done
}

run_tests
