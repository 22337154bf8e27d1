# Source maps, name caches and the source root.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

shop=$corpus_dir/ark/shop

# Links the shop app's dump into the test's folder.
need_shop() {
    need_corpus
    ln -s "$(corpus ark/shop/shop.v1.rawheap)" dump
}

places() {
    heaptui leaks --format json "$@" | jq -r '.clusters[] | "\(.class) \(.source.file):\(.source.line)"' | sort -u
}

true_places() {
    jq -r '.leaks[] | select(.source) | "\(.class) \(.source.ets_file):\(.source.ets_line)"' "$1" | sort -u
}

test_every_leak_has_its_true_place() {
    need_corpus
    for dump in shop/shop.v1.rawheap shop/shop.runtime.heapsnapshot shop/shop.v1.translated.heapsnapshot \
        classic/classic.v1.rawheap; do
        app=$corpus_dir/ark/${dump%/*}
        same "$(places "$(corpus "ark/$dump")" --source-map "$app/sourceMaps.map" | grep '\.ets:')" \
            "$(true_places "$app/truth.json")"
    done
}

test_maps_come_from_folders_parts_and_commands() {
    need_shop
    expected=$(places dump --source-map "$shop/sourceMaps.map")
    mkdir -p build/default/release
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$shop/sourceMaps.map"; } >build/default/release/sourceMaps.map
    same "$(places dump --source-map build)" "$expected"
    jq -c 'with_entries(select(.key | contains("/view/")))' "$shop/sourceMaps.map" >one
    jq -c 'with_entries(select(.key | contains("/view/") | not))' "$shop/sourceMaps.map" >two
    same "$(places dump --source-map one --source-map two)" "$expected"
    contains "$(heaptui dump -e 'source-map build; leaks file ~ /Ability.ets/ --format json')" CheckoutAbility.ets
}

test_map_of_another_build_is_noticed() {
    need_shop
    contains "$(heaptui summary dump --source-map "$shop/sourceMaps.map")" "100%"
    jq 'with_entries(.key |= sub("\\|[0-9.]+\\|"; "|9.0.0|"))' "$shop/sourceMaps.map" >newer
    same "$(places dump --source-map newer)" "$(places dump)"
    lacks "$(heaptui summary dump --source-map newer)" "100%"
    lacks "$(heaptui objects dump 'class == Index' --format json --source-map "$corpus_dir/ark/classic/sourceMaps.map")" Index.ets
}

test_name_cache_restores_classes_and_properties() {
    need_shop
    echo '{"entry/src/main/ets/entryability/CheckoutAbility.ets": {
             "obfName": "entry/src/main/ets/entryability/CheckoutAbility.ts",
             "IdentifierCache": {"#TillAbility": "CheckoutAbility"}, "MemberMethodCache": {}},
           "PropertyCache": {"basket": "receipt"}, "entryPackageInfo": "entry|1.0.0"}' >nameCache.json
    options=(--source-map "$shop/sourceMaps.map" --name-cache .)
    same "$(places dump 'class == TillAbility and has .basket' "${options[@]}")" \
        "TillAbility entry/src/main/ets/entryability/CheckoutAbility.ets:21"
    contains "$(heaptui object dump @18299 "${options[@]}")" basket
    lacks "$(heaptui leaks dump)" TillAbility
}

test_name_cache_restores_an_export_in_either_direction() {
    need_corpus
    ln -s "$(corpus ark/shop/shop.runtime.heapsnapshot)" dump
    echo '{"PropertyCache": {"Album": "Gallery"}}' >nameCache.json
    contains "$(heaptui paths dump @56231 --name-cache .)" ".Album"
    contains "$(heaptui retainers dump @56231 --name-cache .)" "exported as Album"
}

test_source_is_shown_only_from_beneath_the_root() {
    need_shop
    contains "$(heaptui source dump @18299 --source-map "$shop/sourceMaps.map" --source-root "$shop/project")" \
        "class CheckoutAbility"
    mkdir root
    echo private >outside
    jq '.[].sources = ["../outside"]' "$shop/sourceMaps.map" >astray
    refuses "outside the source root" heaptui source dump @18299 --source-map astray --source-root root
}

test_wrong_files_are_refused() {
    need_shop
    head -c 9000 "$shop/sourceMaps.map" >short
    refuses "short: was cut short" heaptui leaks dump --source-map short
    refuses "is not a nameCache.json" heaptui leaks dump --name-cache "$shop/sourceMaps.map"
    refuses "holds no sourceMaps.map" heaptui leaks dump --source-map .
    refuses "missing: No such file" heaptui leaks dump --source-map missing
}

run_tests
