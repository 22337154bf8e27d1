# Archives, folders, pipes and leak lists, as a user gives them.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# shop NAME...: copies files of the shop app into the test's folder.
shop() {
    need_corpus
    for name; do
        cp "$(corpus "ark/shop/$name")" .
        chmod u+w "$name"
    done
}

leak_count() {
    heaptui leaks --format json "$@" | jq .leaked_objects
}

test_operands_that_are_no_dump() {
    mkdir nothing
    : >empty
    echo hello >notes.rawheap
    gzip <notes.rawheap >notes.gz
    echo '[{"hash":1,"name":"Page","msg":""}]' >lone.jsleaklist
    refuses "missing: No such file" heaptui summary missing
    refuses "nothing: is an empty folder" heaptui summary nothing
    refuses "empty: is empty" heaptui summary empty
    refuses "notes.rawheap: is not a heap dump" heaptui summary notes.rawheap
    refuses "notes.gz: holds no heap dump" heaptui summary notes.gz
    refuses "standard input: is empty" heaptui summary - </dev/null
    refuses "lone.jsleaklist: is a leak list, but no heap dump" heaptui summary lone.jsleaklist
    same "$(wc -l <err)" 1
}

test_bomb_is_refused() {
    truncate -s 100M zeros
    tar c zeros | zstd -q >bomb
    refuses "decompression bomb" heaptui summary bomb
}

test_every_packing_gives_the_same_json() {
    shop shop.v1.rawheap
    heaptui leaks --format json shop.v1.rawheap >expected
    zip -1q - shop.v1.rawheap >RESOURCE_OVERLIMIT_1_2.log
    { head -c 1000000 shop.v1.rawheap | gzip -1 && tail -c +1000001 shop.v1.rawheap | gzip -1; } >members
    xz -0 <shop.v1.rawheap >single
    tar c shop.v1.rawheap | zstd -q >bundle
    for file in RESOURCE_OVERLIMIT_1_2.log members single bundle; do
        heaptui leaks --format json "$file" | cmp - expected
    done
    heaptui leaks --format json - <shop.v1.rawheap | cmp - expected
    heaptui leaks --format json - < <(cat RESOURCE_OVERLIMIT_1_2.log) | cmp - expected
    heaptui leaks --format json <(zstd -qd <bundle) | cmp - expected
}

test_second_open_adds_nothing_to_the_cache() {
    shop shop.v1.rawheap
    zstd -q --rm shop.v1.rawheap -o dump
    heaptui leaks dump >out
    ls -li --full-time .cache/heaptui/*.{unpacked,index} >before
    heaptui leaks dump >out
    same "$(ls -li --full-time .cache/heaptui/*.{unpacked,index})" "$(cat before)"
}

test_no_cache_leaves_no_trace() {
    shop shop.v1.rawheap
    zstd -q --rm shop.v1.rawheap -o dump
    mkdir tmp
    same "$(TMPDIR=$PWD/tmp leak_count --no-cache dump)" 583
    same "$(find . -type f)" ./dump
}

test_zip_cut_short_is_never_clean() {
    shop shop.fixed.v1.rawheap
    zip -q whole.zip shop.fixed.v1.rawheap
    exits 0 heaptui leaks --check whole.zip
    for part in {1..19}; do
        head -c $(($(wc -c <whole.zip) * part / 20)) whole.zip >part.log
        status=0
        heaptui leaks --check part.log >out 2>err || status=$?
        [[ $status == [23] ]] || fail "exit status $status at $part/20"
        contains "$(cat out err)" "cut short"
    done
}

test_several_dumps_are_listed_and_picked() {
    shop shop.v1.rawheap shop.fixed.v1.rawheap
    mkdir folder
    mv ./*.rawheap folder
    tar cf both.tar -C folder .
    for operand in folder both.tar; do
        refuses "--dump" heaptui leaks "$operand"
        contains "$(heaptui dumps "$operand")" shop.fixed.v1.rawheap
        same "$(leak_count "$operand" --dump 1)" 0
        same "$(leak_count "$operand" --dump 2)" 583
        refuses "no dump 3" heaptui leaks "$operand" --dump 3
    done
}

test_leak_list_in_every_place() {
    shop shop.watcher.v2.rawheap shop.watcher.v2.jsleaklist
    same "$(leak_count shop.watcher.v2.rawheap)" 583
    same "$(leak_count shop.watcher.v2.jsleaklist)" 583
    same "$(leak_count .)" 583
    mkdir away packed
    zip -1q packed/pair.log shop.watcher.v2.*
    same "$(leak_count packed/pair.log)" 583
    mv shop.watcher.v2.rawheap dump
    same "$(leak_count dump)" 583
    mv shop.watcher.v2.jsleaklist away/list
    exits 3 heaptui leaks --check dump
    same "$(leak_count dump --leak-list away/list)" 583
    same "$(leak_count dump away/list)" 583
    same "$(heaptui away/list dump --format json | jq .leaked_objects)" 583
}

test_leak_list_in_every_shape() {
    shop shop.watcher.v2.rawheap
    list=$(corpus ark/shop/shop.watcher.v2.jsleaklist)
    mkdir lists
    jq -c .leakObjList "$list" >lists/bare
    jq -c 'del(.version)' "$list" >lists/old
    jq -c '.snapshot_hash = ""' "$list" >lists/unsigned
    { printf '\xef\xbb\xbf' && jq -S . "$list" | sed 's/$/\r/'; } >lists/windows
    for shape in lists/*; do
        same "$(leak_count shop.watcher.v2.rawheap --leak-list "$shape")" 583
    done
}

test_leak_list_that_does_not_fit() {
    shop shop.watcher.v2.rawheap
    list=$(corpus ark/shop/shop.watcher.v2.jsleaklist)
    jq '.snapshot_hash = "00" | .leakObjList += [{hash: 1, name: "Gone", msg: ""}]' "$list" >stale
    exits 0 heaptui leaks shop.watcher.v2.rawheap --leak-list stale
    contains "$(cat out err)" "snapshot_hash is not this dump's"
    contains "$(cat out err)" "1 with no object"
    jq '.leakObjList[].hash += 1' stale >foreign
    refuses "belongs to another dump" heaptui leaks shop.watcher.v2.rawheap --leak-list foreign
    head -c 5000 "$list" >short
    refuses "cut short" heaptui leaks shop.watcher.v2.rawheap --leak-list short
}

run_tests
