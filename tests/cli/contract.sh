#!/bin/bash
# What scripts rely on: the command line, exit statuses, the shape of the JSON, and what is done to files.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"
# shellcheck source=json.bash
. "$(dirname "$0")/json.bash"

views=(summary leaks "leaks --group cause --paths" chains classes "classes --group file" "objects leaked"
    "object leaked" "retainers leaked" "paths leaked" dominators flame roots fix "explain leaked" dumps)

test_bad_input_is_one_line_that_names_the_file() {
    : >empty
    mkdir folder
    echo words >prose
    local file
    for file in missing empty folder prose; do
        refuses "heaptui: $file: " heaptui leaks $file
        same "$(wc -l <err)" 1
    done
}

test_bad_usage() {
    make-rawheap demo demo
    make-rawheap clean clean.rawheap
    refuses "no dump was given" heaptui leaks
    refuses "did you mean 'leaks'" heaptui lekas demo
    refuses "did you mean 'limit'" heaptui demo --limt 3
    refuses "whole number" heaptui demo --limit -1
    refuses "not 'xml'" heaptui demo --format xml
    refuses "takes no arguments" heaptui summary demo extra
    refuses "no object @2" heaptui object demo @2
    refuses "column 1: unknown word 'retaind'; did you mean 'retained'" heaptui objects demo 'retaind > 1'
    refuses "column 26" heaptui demo -e 'leaks; objects retained >'
    refuses "only in the explorer" heaptui demo -e 'leaks; move down'
    refuses "no column 'nope'" heaptui classes demo --sort nope
    refuses "does not hold the contents of strings" heaptui strings demo
    refuses "nothing to compare with" heaptui diff demo
    refuses "takes one dump" heaptui leaks --check demo clean.rawheap
}

test_operands_and_options() {
    make-rawheap demo demo
    cp demo leaks
    cp demo ./--odd
    same "$(heaptui demo)" "$(heaptui leaks demo)"
    same "$(heaptui ./leaks)" "$(heaptui leaks demo)"
    same "$(heaptui -- leaks)" "$(heaptui leaks demo)"
    same "$(heaptui leaks -- --odd)" "$(heaptui leaks - <demo)"
    same "$(heaptui --limit=2 classes demo is ViewPU --format csv)" "$(heaptui demo -e 'classes --format csv is ViewPU --limit 2')"
    refuses "summ: No such file" heaptui summ demo
    same "$(ask '.rows | length' demo -e 'objects class == "a;b" or /^Order;?List$/ and leaked')" 1
    same "$(LC_ALL=C heaptui demo)" "$(heaptui demo)"
}

test_a_mark_takes_its_filter_as_it_was_typed() {
    make-rawheap demo demo
    same "$(ask .class demo -e 'mark row /^Order(Row)$/; object @row')" OrderRow
    same "$(ask .class demo -e 'mark bar root == "global handle" and SearchBar; object @bar')" SearchBar
    refuses "column 10: unknown word 'retaind'" heaptui demo -e 'mark big retaind > 1'
}

test_json_has_the_promised_members() {
    make-rawheap demo demo
    make-rawheap clean clean
    local shape='def size: type == "number" and . == floor; def text: type == "string";
        def id: text and test("^[0-9]+$"); def source: . == null or (.file | text) and (.line | size);
        def each(test): length > 0 and all(test); .schema == 1 and '
    same "$(ask "$shape"'(.format | text) and .complete == true and (.limits | each(text)) and ([.objects, .references,
        .shallow_bytes, .native_bytes, .reachable_objects, .reachable_bytes] | each(size))' summary demo)" true
    same "$(ask "$shape"'.verdict == "leaks" and ([.leaked_objects, .retained_bytes, .native_bytes] | each(size))
        and (.flagged | each((.class | text) and (.count | size)))
        and (.clusters | each(([.class, .kind, .reason] | each(text)) and has("source") and (.source | source)
            and ([.retained_bytes, .native_bytes] | each(size)) and (.ids | each(id)) and .count == (.ids | length)
            and (. as $cluster | .chains | each(([.signature, .pattern] | each(text)) and (.count | size)
                and (.held_by_leak | type == "boolean") and (.hops[-1].id | IN($cluster.ids[]))
                and (.hops | each((.id | id) and ([.class, .via] | each(text)) and has("source")))))))' leaks demo)" true
    same "$(ask "$shape"'([.id, .dominator] | each(id)) and .class == "CheckoutAbility"
        and ([.shallow_bytes, .retained_bytes, .native_bytes, .distance] | each(size))
        and .properties[0] == {name: "isDestroyed", value: true} and .properties[3].value == 59.75
        and (.properties[2] | .name == "basket" and (.id | id) and .class == "Array")' object demo CheckoutAbility)" true
    same "$(ask "$shape"'(.rows | each((.class | text) and ([.count, .shallow_bytes, .retained_bytes] | each(size))))' \
        classes demo)" true
    same "$(ask "$shape"'(.rows | each((.id | id) and (.class | text) and ([.shallow_bytes, .retained_bytes] | each(size))))' \
        objects demo reachable)" true
    same "$(ask "$shape"'([.freed_bytes, .freed_objects] | each(size))
        and (.cuts | each(([.holder, .via, .command] | each(text)) and (.count | size)))' fix demo)" true
    same "$(ask "$shape"'(.rows | each((.class | text) and ([.count_delta, .shallow_delta] | each(size))))
        and (.leaks | each(([.class, .signature] | each(text)) and .counts[0] == 0 and .counts[1] > 0))' diff clean demo)" true
}

test_a_class_its_prototype_and_its_instances_are_apart() {
    make-rawheap demo demo
    same "$(ask '.rows[] | "\(.class) \(.count)"' classes demo OrderRow | sort)" "OrderRow 12
OrderRow.prototype 1
class OrderRow 1"
}

test_classes_by_file_and_by_package() {
    make-rawheap demo demo
    make-hprof demo java
    same "$(ask '.rows[].class' classes demo --group file | grep Orders)" entry/src/main/ets/view/Orders.ts
    same "$(ask '[.rows[].class]' classes java --group package 'Activity and not /^class/' | jq -c sort)" '["android.app","shop"]'
}

test_the_references_to_blame_go_on_past_a_list() {
    make-rawheap deep-leaks 1000 deep
    same "$(ask '[.rows[].note]' chains deep)" '[null,"suspect","suspect","leaked"]'
}

test_every_view_in_every_format_keeps_names_harmless() {
    make-rawheap hostile hostile
    local view format
    for format in text json csv markdown; do
        for view in "${views[@]}" "objects reachable"; do
            heaptui hostile --format $format --limit 0 -e "$view" >one
            [[ -s one ]] || fail "nothing from $view as $format"
            [[ $format != json ]] || same "$(jq -sc 'map(.schema)' one)" '[1]'
            cat one
        done >"all.$format"
        iconv -f UTF-8 -t UTF-8 "all.$format" >/dev/null
        same "$(grep -cP '[\x00-\x1f\x7f-\x{9f}]' "all.$format")" 0
    done
    same "$(grep -cE '(^|,)"?[=+@]' all.csv)" 0
    contains "$(cat all.csv)" "\"'=SUM(1,2)\"\";+cmd\""
    sed '/^````*text$/,/^````*$/d' all.markdown >running-text
    lacks "$(cat running-text)" "<script"
    lacks "$(cat running-text)" "[link]("
    contains "$(cat running-text)" 'Markdown \| \`code\` \*\*bold\*\*'
}

test_every_view_of_every_runtime() {
    need_corpus
    local dump format
    for dump in v8/chromium-detached.heapsnapshot hprof/jdk17-android-shaped.hprof perfetto/android-one-dump.pftrace \
        dart/leaky-1.dartheap; do
        for format in text csv markdown json; do
            heaptui "$(corpus $dump)" --format $format --limit 20 -e "$(printf '%s;' "${views[@]}")" >all
        done
        same "$(jq -s 'map(.schema) | add' all)" ${#views[@]}
    done
    contains "$(ask '.clusters[0].ids[0]' leaks "$(corpus hprof/jdk17-android-shaped.hprof)")" 0x
}

test_limits() {
    make-rawheap demo demo
    local count
    count=$(ask .objects summary demo)
    contains "$(heaptui objects demo reachable)" "($((count - 50)) more rows; --limit 0 shows all)"
    lacks "$(heaptui objects demo reachable --limit 0)" "more rows"
    same "$(ask '.rows | length' objects demo reachable)" "$count"
    same "$(heaptui objects demo reachable --format csv | wc -l)" $((count + 1))
    same "$(heaptui objects demo reachable --format markdown | grep -c '^| [0-9]')" "$count"
    same "$(ask '[.leaked_objects, (.clusters | length)]' leaks demo --limit 2)" '[28,2]'
    same "$(ask '[.rows[].depth] | unique' dominators demo OrderRow --limit 1)" '[0]'
}

test_sorting_holds_in_every_format() {
    make-rawheap demo demo
    make-rawheap clean clean
    same "$(ask '[.clusters[].class]' leaks demo --sort count --limit 2)" '["OrderRow","ImagePreview"]'
    same "$(ask '[.causes[].count]' leaks demo --group cause --sort count --limit 2)" '[13,4]'
    same "$(ask '.leaks[0].class' diff clean demo --sort objects)" OrderRow
    same "$(ask '.rows[0].count' triage demo --sort objects)" 13
    same "$(ask '.properties[0].name' object demo CheckoutAbility --sort -property)" total
    same "$(heaptui demo --format csv -e 'leaks; filter Order; sort -count' | cut -d, -f3,5)" "count,class
1,OrderList
12,OrderRow"
}

test_every_view_follows_cuts() {
    make-rawheap demo demo
    local cuts freed before
    cuts=$(ask '[.cuts[].command] | join("; ")' fix demo)
    freed=$(jq .freed_bytes answer.json)
    before=$(ask .reachable_bytes summary demo)
    same "$(ask .reachable_bytes demo -e "$cuts; summary")" $((before - freed))
    same "$(ask '[.verdict, .leaked_objects, (.cuts_in_force | length)]' demo -e "$cuts; leaks")" '["leaks",0,8]'
    same "$(ask '.rows' demo -e "$cuts; classes is OrderRow")" '[]'
    same "$(ask '.leaked_objects' demo -e "$cuts; uncut all; leaks")" 28
    contains "$(heaptui demo -e "$cuts; chains")" "With 8 cuts, freeing"
    same "$(heaptui demo --format csv -e "$cuts; leaks" | wc -l)" 1
    exits 1 heaptui demo --check -e "$cuts; leaks"
    refuses "no cut is in force" heaptui demo -e uncut
}

test_a_fix_by_name_spares_the_class_and_its_live_instances() {
    make-rawheap demo demo
    same "$(ask '[.still_held, [.cuts[] | [.description, .count]]]' fix demo SearchBar)" \
        '[0,[["global handle on onKeyboardHeight() in SearchBar.ts:24",2]]]'
    make-rawheap --v2 demo v2
    refuses "cannot tell what leaks" heaptui fix v2
}

test_check() {
    make-rawheap demo demo
    make-rawheap clean clean
    make-rawheap --v2 demo v2
    exits 0 heaptui leaks demo
    exits 1 heaptui leaks --check demo
    contains "$(cat out)" CheckoutAbility
    same "$(cat err)" ""
    exits 0 heaptui leaks --check demo Nothing
    exits 0 heaptui leaks --check clean
    exits 3 heaptui leaks --check v2
    contains "$(cat out)" "Cannot tell"
    lacks "$(cat out)" "No leaks"
    exits 1 heaptui report --check demo --output report.html
}

test_baselines_and_ignored_leaks() {
    make-rawheap demo demo
    make-rawheap clean clean
    heaptui leaks demo --output all.json
    heaptui leaks demo not OrderRow --output some.json
    exits 0 heaptui leaks --check --baseline all.json demo
    exits 0 heaptui leaks --check --baseline demo demo
    exits 1 heaptui leaks --check --baseline clean demo
    exits 1 heaptui leaks --check --baseline some.json demo --limit 1
    contains "$(cat out)" "Neither in the baseline nor ignored: OrderRow × 12"
    local signature
    signature=$(ask '.clusters[0].chains[0].signature' leaks demo OrderRow)
    exits 0 heaptui demo --check --baseline some.json -e "ignore-leak $signature OrderRow; leaks"
    exits 0 heaptui demo --check --baseline some.json -e "ignore-leak $signature; leaks"
    exits 1 heaptui demo --check --baseline some.json -e "ignore-leak $signature OrderList; leaks"
    heaptui classes demo --output classes.json
    refuses "classes.json: is not the output of" heaptui leaks --check --baseline classes.json demo
    jq '.schema = 2' all.json >later.json
    refuses "later release" heaptui leaks --check --baseline later.json demo
}

test_every_view_says_that_a_dump_is_cut_short() {
    make-rawheap --bare demo whole
    head -c -40 whole >short
    local view
    for view in "${views[@]}"; do
        [[ $view != dumps ]] || continue
        same "$view: $(heaptui short -e "$view" | grep -cE "Cut short|^The dump is incomplete")" "$view: 1"
        same "$(ask .complete short -e "$view")" false
    done
    exits 3 heaptui leaks --check --baseline whole short
    exits 3 heaptui triage --check --baseline whole short
}

test_output_is_private_and_whole() {
    make-rawheap demo demo
    umask 000
    echo old >leaks.json
    exits 0 heaptui leaks demo --output leaks.json
    same "$(cat out)$(stat -c %a leaks.json) $(jq .leaked_objects leaks.json)" "600 28"
    refuses "column" heaptui demo --output leaks.json -e 'classes; objects retained >'
    (ulimit -f 1 && trap '' XFSZ && refuses "too large" heaptui objects demo --no-cache --output leaks.json)
    same "$(jq .leaked_objects leaks.json)" 28
    same "$(find . -name '.heaptui-*')" ""
    refuses "no/file: No such file" heaptui demo --output no/file
    heaptui demo -e 'classes; write classes.csv; summary --output summary.md'
    same "$(head -qn 1 classes.csv summary.md | cut -d, -f1)" $'class\n## Summary'
}

test_output_never_replaces_an_input() {
    mkdir old
    make-rawheap demo demo
    make-rawheap clean old/clean
    ln -s demo symbolic
    ln demo hard
    heaptui leaks demo --output saved.json
    echo 'set limit 3' >settings
    cksum demo old/clean saved.json settings >before
    local name
    for name in demo ./old/../demo symbolic hard; do
        refuses "is an input" heaptui leaks demo --output $name
    done
    refuses "is an input" heaptui export demo --output demo
    refuses "is an input" heaptui report old demo --output old/clean
    refuses "is an input" heaptui triage old --output old/clean
    refuses "is an input" heaptui leaks demo --baseline saved.json --output saved.json
    refuses "is an input" heaptui leaks demo --config settings --output settings
    same "$(cksum demo old/clean saved.json settings)" "$(cat before)"
}

# In the demo, the OrderList is in a Map under the key "orders".
test_what_is_passed_on_has_no_secrets() {
    make-rawheap demo demo
    local view
    for view in "leaks --paths" "leaks --format json" "leaks --paths --format csv" "explain OrderList" report \
        "report --format markdown"; do
        lacks "$(heaptui demo -e "$view")" orders
        contains "$(heaptui demo --show-strings -e "$view")" orders
    done
    lacks "$(heaptui triage demo --format json)" orders
    contains "$(heaptui paths demo OrderList)" '["orders"]'
}

test_several_dumps_are_listed() {
    mkdir both
    make-rawheap demo both/late
    make-rawheap clean both/early
    refuses "both holds 2 dumps; choose one with --dump N" heaptui both
    same "$(tail -n 2 err)" $'1     early\n2     late'
    same "$(ask .leaked_objects leaks both --dump 2)" 28
    same "$(ask '[.leaks[].trend] | unique' diff both)" '["new"]'
}

run_tests
