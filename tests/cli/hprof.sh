#!/bin/bash
# Java and Android heaps, through the program.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"

# kinds ARGUMENTS...: one "KIND CLASS COUNT" for each cluster of leaks.
kinds() {
    heaptui leaks --format json "$@" | jq -r '.clusters[] | "\(.kind) \(.class) \(.count)"' | sort
}

test_the_sample_leaks_with_either_size_of_id() {
    make-hprof demo android.hprof
    make-hprof --jvm demo jvm.hprof
    for file in android.hprof jvm.hprof; do
        same "$(kinds $file)" "Activity shop.CartActivity 1
Service shop.SyncService 1
View android.view.View 1
Watched shop.Presenter 1"
        same "$(heaptui leaks --format json $file | jq .native_bytes)" 1048576
    done
    exits 1 heaptui leaks --check android.hprof
    contains "$(cat out)" 'shop.App.listeners[*].this$0'
    contains "$(heaptui roots android.hprof)" 'thread "worker" at shop.Presenter.refresh(Source.java:42)'
}

test_a_fix_clears_the_list_and_not_the_captured_this() {
    make-hprof demo app.hprof
    heaptui fix --format json app.hprof 'leaked and is "android.app.Activity"' >fix.json
    same "$(jq -r '.cuts | length' fix.json)" 1
    heaptui app.hprof -e "$(jq -r '.cuts[0].command' fix.json); leaks" >out
    contains "$(heaptui fix app.hprof 'leaked and is "android.app.Activity"')" 'shop.App.listeners[*]'
    contains "$(cat out)" "2 leaked objects"
}

test_a_cut_file_is_never_clean() {
    make-hprof demo app.hprof
    head -c 500 app.hprof >cut.hprof
    exits 3 heaptui leaks --check cut.hprof
    contains "$(heaptui summary cut.hprof)" "cut short"
}

test_a_bad_mapping_names_its_line() {
    make-hprof demo app.hprof
    printf 'a.B -> a:\r\nnonsense\r\n' >mapping.txt
    refuses "mapping.txt:2: expected" heaptui leaks --mapping mapping.txt app.hprof
}

test_a_real_android_dump_reports_its_service() {
    need_corpus
    heaptui leaks --format json "$(corpus hprof/android-service-binder.hprof)" >leaks.json
    same "$(jq -r '.clusters[] | [.kind] + (.ids | sort) | join(" ")' leaks.json)" "Service 0xb0f83300 0xb0fa7cb0"
    same "$(kinds "$(corpus hprof/android-service-binder-ignored.hprof)")" \
        "Service com.example.leakcanary.LeakyService 1"
}

test_the_rules_find_exactly_the_planted_android_leaks() {
    need_corpus
    local planted file
    file=$(corpus hprof/jdk17-android-shaped.hprof)
    planted=$(jq -r '.files["jdk17-android-shaped.hprof"].android
        | [.destroyed_activities[].id, ((.fragments + .views)[] | select(.leak).id),
           (.watched[] | select(.leak).referent.id)] | unique[]' "$(corpus hprof/expected.json)")
    same "$(heaptui leaks --format json "$file" | jq -r '[.clusters[].ids[]] | sort[]')" "$planted"
    contains "$(heaptui leaks --mapping "$(corpus hprof/jdk17-android-shaped.mapping.txt)" "$file")" \
        'com.example.shop.PriceFeed.INSTANCE.listeners[*].this$0'
}

test_plain_java_shows_holders_and_growth() {
    need_corpus
    local file class holder id
    file=$(corpus hprof/jdk17-leaky-1.hprof)
    exits 3 heaptui leaks --check "$file"
    for class in Shopper=.shoppers Screen=.listeners RequestContext=.threadLocals PinsItsKey=.weakMap \
        PluginLoader=.plugins StackHeld=stuck-worker; do
        holder=${class#*=}
        id=$(heaptui objects --format json "$file" "is \"Leaky\$${class%=*}\"" | jq -r '.rows[0].id')
        contains "$(heaptui paths "$file" "@$id")" "$holder"
    done
    same "$(heaptui diff --format json "$file" "$(corpus hprof/jdk17-leaky-2.hprof.gz)" |
        jq -c '[.rows[] | select(.class | test("^Leaky.(Shopper|Screen|RequestContext|PinsItsKey|PluginLoader)$"))
               | .count_delta] | sort')" "[3,8,10,25,100]"
}

test_a_class_loader_goes_with_its_last_instance() {
    need_corpus
    contains "$(heaptui fix "$(corpus hprof/jdk17-leaky-1.hprof)" 'is "Leaky$PluginLoader"')" "frees all of the 3"
}

test_dump_picks_one_of_several() {
    need_corpus
    local file
    file=$(corpus hprof/mat-jdk7-agent-two-dumps.hprof)
    refuses "--dump" heaptui summary "$file"
    same "$(heaptui summary --format json --dump 1 "$file" | jq .objects)" 3632
    same "$(heaptui summary --format json --dump 2 "$file" | jq .objects)" 3665
}

run_tests
