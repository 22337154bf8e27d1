#!/bin/bash
# The cache as a user meets it: absent, unwritable, damaged, full, and shared with other files.
# shellcheck disable=SC2119 # the default dump will do
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"
# shellcheck source=../support/user.bash
. "$source_dir/tests/support/user.bash"

# The build folder may be out of that user's reach.
become_ordinary() {
    cp "$build_dir/heaptui" program
    hand_to_ordinary_user .
}

ordinary() {
    "${ordinary_user[@]}" ./program "$@"
}

# Prints what tells each index from one that was built again.
indexes() {
    stat -c '%n %i %z' "$cache"/*.index
}

cache_bytes() {
    find "$cache" -type f ! -name '*.seal' -exec cat {} + | wc -c
}

test_an_index_is_used_again() {
    given_dump
    [[ ! -e $cache ]]
    answers heaptui
    local before
    before=$(indexes)
    answers heaptui
    same "$(indexes)" "$before"
}

test_the_folder_cannot_be_made() {
    given_dump
    gzip -k dump
    mkdir tmp
    local place
    for place in "$PWD/dump" "$PWD/dump/below" /dev/null; do
        XDG_CACHE_HOME=$place answers heaptui
        XDG_CACHE_HOME=$place TMPDIR=$PWD/tmp answers heaptui dump.gz
        XDG_CACHE_HOME=$place refuses "there is no cache" heaptui cache
    done
    same "$(ls -A tmp)" ""
}

test_the_folder_is_read_only() {
    given_dump
    gzip -k dump
    mkdir -p locked "$cache" tmp
    become_ordinary
    trap 'chmod -R u+w .' EXIT
    export TMPDIR=$PWD/tmp
    chmod 500 locked "$cache"
    HOME=$PWD/locked answers ordinary
    answers ordinary
    answers ordinary dump.gz
    same "$(find locked tmp "$cache" -mindepth 1)" ""

    chmod 700 "$cache"
    answers ordinary
    truncate -s 5000 "$cache"/*.index
    chmod -R a-w "$cache"
    answers ordinary
    chmod 500 tmp
    refuses "Set TMPDIR" ordinary leaks dump.gz
}

test_files_cannot_be_read() {
    given_dump
    become_ordinary
    answers ordinary
    chmod 0 "$cache"/*
    answers ordinary
    chmod 0 dump
    refuses "dump: Permission denied" ordinary leaks dump
}

test_a_folder_of_another_user_is_not_used() {
    given_dump
    mkdir .cache
    become_ordinary
    # Root can make such a folder. Anyone else finds one in /tmp.
    if ((EUID == 0)); then mkdir -m 777 "$cache"; else ln -s /tmp "$cache"; fi
    answers ordinary
    same "$(find "$cache/" -maxdepth 1 -name '*.index' -newer dump)" ""
    refuses "another user's" ordinary cache
}

test_nothing_is_readable_by_others() {
    given_dump
    gzip dump
    umask 0
    mkdir -p "$cache"
    answers heaptui dump.gz
    heaptui report dump.gz --output report.html
    XDG_CACHE_HOME=$PWD/new/cache answers heaptui dump.gz
    same "$(find "$cache" new report.html -perm /077)" ""
}

# overwrite FILE OFFSET
overwrite() {
    printf 'damaged!' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_a_damaged_index_is_built_again() {
    given_dump
    answers heaptui
    local index size offset
    for index in "$cache"/*.index; do
        size=$(stat -c %s "$index")
        for ((offset = 0; offset < size; offset += 4096)); do
            overwrite "$index" $offset
            answers heaptui
            ! grep -qa 'damaged!' "$index" || fail "still damaged at $offset"
        done
        for offset in 0 7 4095 4096 $((size / 2)); do
            truncate -s $offset "$index"
            answers heaptui
            same "$(stat -c %s "$index")" "$size"
        done
    done
    no_litter
}

test_any_file_of_the_cache_may_be_damaged_or_lost() {
    given_dump
    gzip dump
    answers heaptui dump.gz
    local file
    for file in "$cache"/*; do
        overwrite "$file" 70
        answers heaptui dump.gz
        rm -f "$file"
        answers heaptui dump.gz
    done
    no_litter
}

test_the_least_recently_used_go_first() {
    given_dump
    cp dump first && cp dump second && cp dump third
    answers heaptui first
    local of_first of_second one_dump
    of_first=$(indexes) one_dump=$(cache_bytes)
    answers heaptui second
    of_second=$(indexes | grep -vF "$of_first")
    answers heaptui first
    answers heaptui third --cache-limit $((2 * one_dump))
    same "$(cache_bytes)" $((2 * one_dump))
    same "$(indexes | grep -F "$of_first")" "$of_first"
    same "$(indexes | grep -F "$of_second")" ""
    no_litter
}

test_a_dump_larger_than_the_limit_opens() {
    given_dump
    gzip -k dump
    answers heaptui dump --cache-limit 1K
    answers heaptui dump.gz --cache-limit 1
    same "$(ls -A "$cache")" ""
}

test_a_series_larger_than_the_limit_is_compared() {
    make-rawheap clean before
    make-rawheap demo later
    zip -q series.zip before later
    heaptui diff series.zip --no-cache >expected
    heaptui diff series.zip --cache-limit 1 >out
    is_right out
    same "$(ls -A "$cache")" ""
}

test_clearing_removes_only_what_was_made() {
    given_dump
    gzip dump
    answers heaptui dump.gz
    touch "$cache"/{notes.index,mine.seal,dump.unpacked,.heaptui-draft-notes}
    contains "$(heaptui cache clear)" Freed
    same "$(find "$cache" -type f -printf '%f\n' | sort | xargs)" ".heaptui-draft-notes dump.unpacked mine.seal notes.index"
}

test_the_trees_of_a_large_heap_are_kept() {
    make-rawheap app 410000 dump
    local views='dominators; flame --by paths; chains reachable' indexes
    heaptui dump -e "$views" >first
    indexes=("$cache"/*.index)
    same "${#indexes[@]}" 5
    heaptui dump -e "$views" >second
    cmp first second
}

run_tests
