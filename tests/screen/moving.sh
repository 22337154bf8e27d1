# Moving within a view, between panes and between views, by key and by mouse.
# shellcheck shell=bash source=screen.bash
. "$(dirname "$0")/screen.bash"

test_moves_by_lines_and_pages() {
    make-rawheap app 5000 app.rawheap
    explore app.rawheap
    runs "objects reachable"
    sees "─ Objects.* 1/"
    press j Down k
    sees "─ Objects.* 2/"
    press Space C-f
    sees "─ Objects.* 3[0-9]/"
    press PageUp C-u C-u
    sees "─ Objects.* [23]/"
    press G
    sees "─ Objects.* ([0-9,]+)/\1 "
    # Home as PuTTY and as xterm send it, whatever TERM says.
    types $'\e[1~j\e[Hjj'
    sees "─ Objects.* 3/"
    quits
}

test_searches_round_the_ends() {
    explore "$demo"
    find_row order
    sees "─ Leaks.* 4/8"
    press n
    sees "─ Leaks.* 5/8"
    press n N
    sees "─ Leaks.* 5/8"
    find_row Nothing
    sees "no row matches Nothing" "─ Leaks.* 5/8"
    find_row "("
    sees "parenthesis" "─ Leaks.* 5/8"
    press '?'
    find_row "repaint"
    sees "C-l +repaint"
    quits
}

test_brings_an_opened_row_into_view() {
    launch 80x24 heaptui "$demo"
    sees "28 leaked"
    press G l
    sees "▾ BannerNode" "!ImagePreview"
    press l
    sees "─ Leaks.* 1/3"
    press h h g
    sees "▸ ImagePreview"
    quits
}

test_spells_out_a_row_that_is_cut_short() {
    make-rawheap hostile hostile.rawheap
    launch 80x24 heaptui hostile.rawheap
    sees "9 leaked"
    find_row onerror
    press Tab Tab
    find_row onerror
    press l
    sees "onerror=alert\(2\)"
    quits
}

test_opens_properties_in_place() {
    explore "$demo"
    press j Tab Tab
    find_row basket
    press l l l
    sees "▾ basket +Array\(3\)" "▾ \[0\] +Product" "price +[0-9.]+"
    quits
}

test_pages_a_long_array_in_ranges() {
    make-rawheap wide-array 30000 wide.rawheap
    explore wide.rawheap
    press '[' Tab
    sees "┬─ Array\(30,?000\)" "│ ▸ 10,000 … 19,999"
    press j l l l
    sees "│ +▾ 10,000 … 10,099" "\[10001\] +Item"
    quits
}

test_returns_to_a_view_as_it_was_left() {
    explore "$demo"
    press j j 3 j 1
    sees "─ Leaks.* 3/8"
    press '<'
    sees "─ Classes.* 2/"
    press '>'
    sees "─ Leaks.* 3/8"
    press 1
    sees "─ Leaks.* 1/8"
    press q
    sees "─ Classes" "q quit"
    press q
    ends_with 0
}

test_sorts_and_groups() {
    explore "$demo"
    runs "sort count"
    sees "↓Count" "┬─ OrderRow @"
    press S
    sees "↑Count" "!┬─ OrderRow @"
    press 3 c
    sees "─ Classes.*file"
    quits
}

test_shows_the_plumbing_raw() {
    explore "$demo"
    sees "\[[0-3]\] of Array\(4\)"
    press r
    sees "─ Retainers · raw" "!\[[0-3]\] of Array\(4\)"
    press r
    sees "\[[0-3]\] of Array\(4\)"
    quits
}

divider_is_on_line() {
    [[ $(screen | grep -n '^─ Retainers') == "$1":* ]]
}

test_resizes_and_maximises_panes() {
    explore "$demo"
    waits_for divider_is_on_line 25
    press +
    waits_for divider_is_on_line 28
    press Tab +
    waits_for divider_is_on_line 25
    press z
    waits_for divider_is_on_line 3
    press z
    sees "─ Leaks"
    quits
}

test_zooms_and_searches_in_the_flame_chart() {
    explore "$demo"
    press 5
    sees "module Gallery" "!▏CheckoutAbility"
    find_row ^CheckoutAbility
    sees "^ CheckoutAbility × 3 · " "┬─ CheckoutAbility @"
    press Enter
    sees "^▸CheckoutAbility .*KiB$"
    press g
    sees "^ all · " "module Gallery"
    quits
}

# click COLUMN LINE [BUTTON]
click() {
    types $'\e'"[<${3:-0};$1;$2M"$'\e'"[<${3:-0};$1;$2m"
}

test_takes_the_mouse_only_when_asked() {
    launch 120x40 TERM=xterm-256color heaptui "$demo"
    sees "28 leaked"
    reports '#{mouse_any_flag}' 0
    runs "set mouse"
    waits_for reports '#{mouse_any_flag}' 1
    click 40 8
    sees "─ Leaks.* 3/8"
    click 40 8
    sees "▾ CouponDialog .*Coupon\.ts:12 +global"
    click 24 2
    sees "─ Classes.* 1/"
    click 40 8 65
    sees "─ Classes.* 4/"
    quits
}

run_tests
