#!/bin/bash
# The config file and help; and files that users keep, which every later release must still read.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"
# shellcheck source=json.bash
. "$(dirname "$0")/json.bash"

saved=$source_dir/tests/cli/saved

test_the_users_config_is_read_and_options_override_it() {
    make-rawheap demo demo
    mkdir -p .config/heaptui
    printf '%s\n' "set limit 1  # it's enough" '' 'bind # classes' 'leak-rule Task is DownloadTask and .isDestroyed == true' \
        >.config/heaptui/config
    same "$(ask '[.leaked_objects, .flagged, (.clusters | length)]' leaks demo)" '[30,[],1]'
    same "$(ask '.clusters | length' leaks demo --limit 0)" 9
    same "$(ask .leaked_objects leaks demo --config /dev/null)" 28
    contains "$(heaptui help keys)" "#"
}

test_a_mistake_names_its_file_and_line_and_stops_the_run() {
    make-rawheap clean clean
    local line cause
    while IFS='|' read -r line cause; do
        printf '# mine\n\n%s\n' "$line" >config
        refuses "config:3: " heaptui leaks --check --config config clean
        contains "$(cat err)" "$cause"
    done <<'END'
sett limit 3|did you mean 'set'
set limt 3|did you mean 'limit'
set limit many|whole number
leak-rule Task is Task and retaind > 3|column 28
leak-rule Task leaked|leaked
leak-rule Task|usage
bind Hyper-x quit|is no key
bind x leeks|did you mean 'leaks'
ignore-leak 123|16 hexadecimal digits
theme neon|no theme 'neon'
leaks|cannot be used in the config
END
    refuses "missing: No such file" heaptui --config missing clean
    printf 'leak red\ncursor on mauve\n' >bad.theme
    refuses "bad.theme:2: 'mauve'" heaptui --theme bad.theme clean
}

test_every_example_in_the_help_runs() {
    make-rawheap demo demo
    local topics example
    topics=$(heaptui help commands | sed -n 's/^  \([a-z][a-z-]*\).*/help \1;/p')
    heaptui help filters -e "$topics" | sed -n 's/^    ://p' | sort -u >examples
    (($(wc -l <examples) >= 40)) || fail "too few examples:" "$(cat examples)"
    while read -r example; do
        exits 0 heaptui demo -e "$example"
        lacks "$(cat out)" "passes the filter"
    done <examples
}

test_shell_completion() {
    eval "$(heaptui completion bash)"
    COMP_WORDS=(heaptui leaks --format j) COMP_CWORD=3 COMPREPLY=()
    _heaptui
    same "${COMPREPLY[*]}" json
}

# The files in saved/ are never written again: a new format gets new files beside them.
test_a_saved_baseline_still_passes() {
    make-rawheap demo demo
    make-rawheap hostile hostile
    exits 0 heaptui leaks --check --baseline "$saved/schema-1.json" demo
    exits 1 heaptui leaks --check --baseline "$saved/schema-1.json" hostile
    same "$(ask '[.rows[].dumps]' triage "$saved/schema-1.json" demo)" '[2,2,2,2,2,2,2]'
}

test_a_saved_config_and_theme_are_still_read() {
    make-rawheap demo demo
    mkdir -p .config/heaptui/themes
    cp "$saved/first.config" .config/heaptui/config
    cp "$saved/first.theme" .config/heaptui/themes
    same "$(ask '[.leaked_objects, [.clusters[] | select(.chains[].known).class]]' leaks demo)" \
        '[30,["ImagePreview","OrderRow"]]'
    contains "$(heaptui help keys)" "classes; sort count"
}

test_no_line_of_a_config_is_lost() {
    make-rawheap demo demo
    : >empty
    same "$(ask .leaked_objects leaks demo --config empty --theme ./empty)" 28
    printf '# mine\rleak-rule Task is DownloadTask\r' >returns
    same "$(ask .leaked_objects leaks demo --config returns)" 30
    printf '# mine\r\n# a NUL\0\nleak-rule Task is DownloadTask\n' >broken
    refuses "broken:2: holds a NUL" heaptui leaks demo --config broken
}

test_files_as_windows_saves_them() {
    make-rawheap demo demo
    local file
    mkdir -p .config/heaptui/themes
    for file in first.config first.theme schema-1.json; do
        printf '\xef\xbb\xbf' | cat - "$saved/$file" | sed 's/$/\r/' >$file
    done
    mv first.theme .config/heaptui/themes
    iconv -f UTF-8 -t UTF-16 "$saved/schema-1.json" >wide.json
    same "$(ask .leaked_objects leaks demo --config first.config)" 30
    exits 0 heaptui leaks --check --baseline schema-1.json demo
    exits 0 heaptui leaks --check --baseline wide.json demo
}

run_tests
