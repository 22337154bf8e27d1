# Every view at both sizes, in both locales, with and without colour, and with names that are out to do harm.
# shellcheck shell=bash source=screen.bash
. "$(dirname "$0")/screen.bash"

make-rawheap clean "$scratch_dir/clean.rawheap"
make-rawheap hostile "$scratch_dir/hostile.rawheap"
make-hprof "$scratch_dir/app.hprof"

# visit KEYS TITLE PATTERN...: calls $check once the view is up.
visit() {
    types "$1"
    sees "^(─|-) $2" "${@:3}"
    "${check:-true}"
}

# visit_every_view COLUMNSxLINES [NAME=VALUE...]
visit_every_view() {
    launch "$@" heaptui "$scratch_dir/clean.rawheap" "$demo"
    sees "28 leaked"
    visit 7 Diff "OrderRow" "Retainers"
    visit 1 Leaks "48\.0 MiB +4 .* ImagePreview" "\.recent of Gallery" "zoom +1\.5"
    visit F Fix "recent\[\*\]"
    visit qP Paths "Path 1"
    visit e Explanation "Leaked ImagePreview"
    visit 2 Chains "\.recent .*Array\(4\)"
    visit 3 Classes "Shallow" "48\.0 MiB"
    visit 4 Dominators "9[0-9]\.[0-9]% (█|#){7}" "module Gallery"
    visit 5 Flame "(▸|\+)module Gallery"
    visit 6 Roots "global handle"
    visit 8 Summary "rawheap 1\.0\.0"
    visit $':objects OrderRow\r' "Objects.* 1/" "OrderRow"
    visit $':object CheckoutAbility\r' "CheckoutAbility @" "isDestroyed +true"
    visit $':retainers CouponDialog\r' Retainers "bound onExpiry"
    visit '?' Help "move down"
    runs "open $scratch_dir/app.hprof"
    visit 9 "Duplicate strings" "app\.hprof"
    quits
}

is_all_ascii() {
    ! screen | LC_ALL=C grep -q '[^ -~]' || fail "not ASCII:" "$(screen)"
}

has_colour() {
    styled_screen | grep -qE $'\e''\[([0-9]+;)*[34][0-8][;m]'
}

has_no_colour() {
    ! has_colour || fail "coloured:" "$(styled_screen)"
}

test_at_80x24() {
    check=has_colour visit_every_view 80x24
}

test_at_200x50() {
    check=has_colour visit_every_view 200x50
}

test_in_the_c_locale() {
    check=is_all_ascii visit_every_view 80x24 LC_ALL=C
    check=is_all_ascii visit_every_view 200x50 LC_ALL=C
}

test_with_no_color() {
    check=has_no_colour visit_every_view 80x24 NO_COLOR=1
    check=has_no_colour visit_every_view 200x50 NO_COLOR=1
}

test_marks_the_cursor_without_colour_and_obeys_a_chosen_theme() {
    launch 80x24 NO_COLOR=1 heaptui "$demo"
    sees "─ Leaks" "┬─ ImagePreview"
    styled_screen | grep -qE $'\e''\[(0;)?7m.*48\.0 MiB +4 '
    local theme
    for theme in dark light solarized high-contrast; do
        runs "theme $theme"
        waits_for has_colour
        runs "theme mono"
        waits_for eval '! has_colour'
    done
    quits
}

test_uses_8_colours_where_there_are_no_more() {
    launch 80x24 TERM=screen heaptui "$demo"
    sees "─ Leaks"
    has_colour
    lacks "$(styled_screen)" "8;5;"
    quits
}

# No name has set the title or cleared the screen.
is_unharmed() {
    lacks "$(tmux display-message -p '#{pane_title}')" title
    showing "^ heaptui +hostile"
}

test_shows_escape_sequences_as_text() {
    local setting check=is_unharmed
    for setting in "80x24 LC_ALL=C" "200x50 LC_ALL=C.UTF-8"; do
        launch "${setting% *}" "${setting#* }" heaptui "$scratch_dir/hostile.rawheap"
        sees 'Invalid\\xff' 'Lines\\x0d\\n'
        visit $'fEscape\r' "Leaks . filter" 'Escape\\x1b\[31m'
        visit F Fix 'Escape\\x1b'
        visit qP Paths 'Escape\\x1b'
        visit e Explanation 'Escape\\x1b'
        visit 2 Chains 'Escape\\x1b'
        visit 3 Classes 'Escape\\x1b'
        visit 4 Dominators 'Escape\\x1b'
        visit 5 Flame 'Escape\\x1b'
        visit 6ll Roots
        visit 8 Summary
        visit $':goto Escape\r:objects Esc\t' ".*Escape" '^:objects Escape\\x1b'
        press C-c
        quits
    done
}

test_lines_up_chinese_and_emoji() {
    local dump
    for dump in "$demo" "$scratch_dir/hostile.rawheap"; do
        explore "$dump"
        runs "filter leaked and /购物车|Emoji/"
        sees "┬─ (购物车|Emoji🛒)"
        same "$(screen | sed -n 's/[│┬].*//p' | while IFS= read -r left; do wc -L <<<"$left"; done | sort -u)" 69
        quits
    done
}

test_keeps_the_class_of_a_long_java_name() {
    launch 80x24 heaptui "$scratch_dir/app.hprof"
    sees "banner +a\.g\.Bitmap"
    quits
}

test_picks_among_the_dumps_of_a_trace() {
    make-perfetto --series 400 series.pftrace
    explore series.pftrace
    sees "─ Dumps.* 1/4" "Enter open"
    press j Enter
    sees "─ (Leaks|Dominators)" "^ heaptui .*2\.000 s"
    press '{'
    sees "^ heaptui .*1\.000 s"
    press D G Enter
    sees "─ Flame, by bytes" "▏feed::Cache::put" "!Retainers"
    press c
    sees "─ Flame, bottom up"
    runs calls
    sees "─ Calls" "main"
    press 3
    sees "has no objects"
    quits
}

test_a_failed_open_keeps_the_leak_list_that_was_given() {
    echo '[]' >given.json
    launch 120x40 heaptui "$demo" --leak-list given.json
    sees "28 leaked"
    runs "open missing"
    sees "missing: No such file"
    press Escape
    runs "write given.json"
    sees "given.json.* input"
    same "$(<given.json)" "[]"
    press Escape
    quits
}

test_picks_among_the_dumps_of_a_folder_opened_later() {
    mkdir both
    cp "$scratch_dir"/{clean,hostile}.rawheap both
    explore "$demo"
    runs "open both"
    sees "─ Dumps.* 1/2" "!28 leaked"
    press '<' j 3
    sees "no dump is open: pick one"
    runs "open 2"
    sees "9 leaked" "─ Leaks"
    quits
}

test_keeps_its_dump_when_another_cannot_be_opened() {
    explore "$demo"
    runs "open missing"
    sees "missing: No such file"
    press '}'
    sees "there is no next dump" "28 leaked"
    press D
    sees "─ Dumps" "1 +.*demo\.rawheap"
    quits
}

test_opens_a_dart_heap() {
    make-dart 500 app.dartheap >/dev/null
    explore app.dartheap
    sees "─ Leaks" "┬─ .*State @" "root: "
    quits
}

run_tests
