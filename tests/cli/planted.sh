#!/bin/bash
# The leaks that were planted in the corpus's ArkTS apps, against its truth.json and exact.json.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"
# shellcheck source=json.bash
. "$(dirname "$0")/json.bash"

census='[(.leaks // .clusters)[] | [.class, .kind, .count]] | sort'

test_every_dump_of_the_shop_has_its_leaks_and_no_decoy() {
    need_corpus
    local name expected
    expected=$(jq -c "$census" "$(corpus ark/shop/truth.json)")
    for name in v1 oom.v1 nogc.v1; do
        same "$(ask "$census" leaks "$(shop $name)")" "$expected"
        same "$(jq -c '[.verdict, .leaked_objects, (.clusters | length)]' answer.json)" '["leaks",583,33]'
    done
    same "$(ask '[.verdict, .clusters]' leaks --check "$(shop fixed.v1)")" '["clean",[]]'
    exits 3 heaptui leaks --check "$(shop v2)"
}

test_the_older_framework() {
    need_corpus
    same "$(ask "$census" leaks "$(corpus ark/classic/classic.v1.rawheap)")" \
        "$(jq -c "$census" "$(corpus ark/classic/truth.json)")"
    same "$(jq .leaked_objects answer.json)" 9
}

test_five_million_objects() {
    need_corpus
    same "$(ask "$census" leaks --no-cache "$(corpus ark/large/feed-450m.v1.rawheap)")" \
        "$(jq -c "$census" "$(corpus ark/large/feed-450m.truth.json)")"
    same "$(jq .leaked_objects answer.json)" 268
}

# The truth names holders as the official translator does: with their storage, and some by their type.
test_each_best_path_is_a_planted_one() {
    need_corpus
    local name
    for name in v1 oom.v1 nogc.v1; do
        heaptui leaks --format json "$(shop $name)" >leaks.json
        same "$(jq -c --slurpfile truth "$(corpus ark/shop/truth.json)" '
            def roles: {LexicalEnv: "scope", JSArray: "array", Proxy: "proxy", SourceTextModule: "module",
                        "Bound Function": "bound function"};
            def fits($holder; $next): ($holder | split(".")) as [$name, $property]
                | ($name == .class or roles[$name] == .role
                   or ($name | IN("JSObject", "observedClass")) and (.role | IN("object", "instance")))
                  and ($property == null or $property == $next.via);
            def ends_with($all):
                ($all - ["ArkInternalArray", "WeakLinkedHashMap", "PromiseReaction"]) as $holders
                | ([{class: (if .[0].via == "root: global handle" then "GlobalHandleRoot" else "" end), role: ""}]
                   + .)[-($holders | length) - 1:] as $tail
                | all(range($holders | length); . as $i | $tail[$i] | fits($holders[$i]; $tail[$i + 1]));
            [.clusters[] | .class as $class | .chains[].hops as $hops
             | select(any($truth[0].leaks[] | select(.class == $class) | .paths[].holders;
                          . as $holders | $hops | ends_with($holders)) | not)
             | $class]' leaks.json)" '[]'
    done
}

test_sizes_are_exact() {
    need_corpus
    local exact sizes='[.clusters[] | [.class, .retained_bytes, .native_bytes, .count // (.ids | length)]] | sort'
    exact=$(corpus ark/shop/exact.json)
    same "$(ask "$sizes" leaks "$(shop v1)")" "$(jq -c "$sizes" "$exact")"
    same "$(jq --slurpfile exact "$exact" '[$exact[0].clusters[].ids[]] - [.clusters[].ids[]] | length' answer.json)" 0
    same "$(ask '[.objects, .shallow_bytes]' summary "$(shop v1)")" "$(jq -c '[.objects, .shallow_bytes]' "$exact")"
}

test_dominators_and_values_are_exact() {
    need_corpus
    local exact
    exact=$(corpus ark/shop/exact.json)
    same "$(ask '[.id, .retained_bytes, .dominator]' "$(shop v1)" -e "$(jq -r '.objects_sample[] | "object @\(.id);"' "$exact")")" \
        "$(jq -c '.objects_sample[] | [.id, .retained_bytes, .dominator]' "$exact")"
    heaptui --format json "$(shop v1)" -e "$(jq -r '.values[] | "object @\(.id);"' "$exact")" >objects.json
    same "$(jq -sc --slurpfile exact "$exact" \
        '$exact[0].values - [.[] | .id as $id | .properties[] | {$id, name, value}]' objects.json)" '[]'
}

test_causes() {
    need_corpus
    local causes
    causes=$(ask '.causes[] | [.leaks[] | (if .held_by_leak then "under:" else "" end) + .class] | join(" ")' \
        leaks --group cause "$(shop v1)")
    same "$(grep ' ' <<<"$causes" | sort)" "BuilderNode under:BuilderRootFrameNode
ChatBubble under:DetailPage
OrderList under:OrderRow
ReviewCard SellerCard ShippingCard"
    same "$(wc -l <<<"$causes")" 28
    same "$(jq -c '[.clusters[].chains | length] | unique' answer.json)" '[1]'
}

test_each_leak_needs_as_many_cuts_as_were_planted() {
    need_corpus
    local exact
    exact=$(corpus ark/shop/exact.json)
    same "$(ask '[(.cuts | length), .still_held]' "$(shop v1)" \
        -e "$(jq -r '.clusters[] | "fix leaked and class == \"\(.class)\";"' "$exact")")" \
        "$(jq -c '.clusters[] | [.cuts, 0]' "$exact")"
    same "$(ask '[.cuts[] | [.holder, .via, .count]]' fix "$(shop v1)" '/^(Review|Seller|Shipping)Card$/')" \
        '[["ExposureTracker.instance.watched","[*]",45]]'
}

test_either_cut_alone_leaves_the_dialog_alive() {
    need_corpus
    local cuts dialogs='[.clusters[] | select(.class == "CouponDialog") | [.count, .chains[].held_by]]'
    mapfile -t cuts < <(ask '.cuts | sort_by(.holder)[].command' fix "$(shop v1)" CouponDialog)
    same "${#cuts[@]}" 2
    contains "$(ask "$dialogs" "$(shop v1)" -e "${cuts[0]}; leaks")" '[[9,"global handle › closure in Coupon.ts'
    same "$(ask "$dialogs" "$(shop v1)" -e "${cuts[1]}; leaks")" '[[9,"DialogHistory.shown[*]"]]'
    contains "$(heaptui "$(shop v1)" -e "${cuts[1]}")" "is still held by DialogHistory.shown[*]"
    local history
    history=$(ask '.rows[0].id' objects "$(shop v1)" 'class == "class DialogHistory"')
    contains "$(heaptui "$(shop v1)" -e "cut @$history .shown")" "objects. CouponDialog @"
    same "$(ask "$dialogs" "$(shop v1)" -e "${cuts[0]}; ${cuts[1]}; leaks")" '[]'
}

test_patterns() {
    need_corpus
    local line patterns
    patterns=$(ask '.clusters[] | "\(.class): \(.chains[].pattern)"' leaks "$(shop v1)")
    while read -r line; do
        grep -qFx "$line" <<<"$patterns" || fail "missing: $line" "$patterns"
    done <<'END'
CheckoutAbility: module-level collection
OrientationPane: listener or timer held by native code
FlashSaleCountdown: listener or timer held by native code
VideoTile: callback stored on a longer-lived object
PriceTag: static field
CartBadge: AppStorage or singleton
PaymentSpinner: promise that never settles
AddressForm: bound function
OrderRow: held by another leak
END
}

test_signatures_are_the_same_in_every_dump() {
    need_corpus
    local dump signatures='.clusters[] | "\(.class) \(.chains[].signature)"'
    ask "$signatures" leaks "$(shop v1)" | sort >expected
    for dump in "$(shop oom.v1)" "$(shop nogc.v1)" "$(corpus ark/shop/shop.runtime.heapsnapshot)"; do
        same "$(ask "$signatures" leaks "$dump" | sort)" "$(cat expected)"
    done
    same "$(ask "$signatures" leaks "$(shop v1)" --source-map "$(corpus ark/shop/sourceMaps.map)" | sort)" "$(cat expected)"
    same "$(ask "$signatures" leaks "$(shop series3.v1)" | sort)" \
        "$(grep -E '^(CheckoutAbility|PriceTag|FlashSaleCountdown|OrientationPane) ' expected)"
}

test_trends_of_a_series() {
    need_corpus
    local series=("$(shop series1.v1)" "$(shop series2.v1)" "$(shop series3.v1)")
    same "$(ask '.ids_carry_over, (.leaks[] | "\(.class) \(.trend) \(.counts)")' diff "${series[@]}")" "true
PriceTag growing [20,40,60]
FlashSaleCountdown growing [2,4,6]
OrientationPane new [0,0,1]
CheckoutAbility steady [3,3,3]"
    same "$(ask '[.rows[].id | tonumber] | sort' "${series[@]:1}" -e 'objects new and leaked')" \
        "$(jq -c '.dumps["shop.series3.v1.rawheap"].new_leaked_node_ids' "$(corpus ark/shop/truth.json)")"
}

test_ids_do_not_carry_over_to_an_out_of_memory_dump() {
    need_corpus
    same "$(ask '[.ids_carry_over, ([.leaks[].trend] | unique)]' diff "$(shop v1)" "$(shop oom.v1)")" '[false,["steady"]]'
    refuses "ids carry over" heaptui "$(shop v1)" "$(shop oom.v1)" -e 'objects new'
}

run_tests
