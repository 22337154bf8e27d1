# The : line and the config.
# shellcheck shell=bash source=screen.bash
. "$(dirname "$0")/screen.bash"

test_completes_commands_classes_properties_and_paths() {
    mkdir saved-views
    explore "$demo"
    press : f Tab
    sees "filter +fix +flame +forward"
    press C-u o b j e c t s Space C h e c k Tab
    sees "^:objects CheckoutAbility$"
    press a n d Space . i s D e s Tab
    sees "^:objects CheckoutAbility and \.isDestroyed$"
    press C-u w r i Tab s a v Tab
    sees "^:write saved-views/$"
    types $'leaks.csv\r'
    sees "Wrote saved-views/leaks.csv"
    contains "$(<saved-views/leaks.csv)" CouponDialog
    quits
}

test_keeps_its_history_for_the_next_run() {
    explore "$demo"
    runs "classes is ViewPU"
    runs "roots"
    sees "─ Roots"
    quits
    same "$(stat -c %a .local/state/heaptui/history)" 600
    explore "$demo"
    press : Up
    sees "^:roots$"
    press C-u C-r V i e w
    sees "^:classes is ViewPU"
    press Enter
    sees "─ Classes: is ViewPU"
    quits
}

test_edits_the_line() {
    explore "$demo"
    types ":lasses xOrder junk"
    press C-w BSpace Home c End Left Left Left Left Left Left DC
    sees "^:classes Order$"
    press Enter
    sees "─ Classes: Order"
    quits
}

test_narrows_the_view_while_a_filter_is_typed() {
    explore "$demo"
    press f O r d e r
    sees "─ Leaks · filter: Order " OrderList OrderRow "!ImagePreview"
    press R
    sees "─ Leaks · filter: OrderR " "!▸ OrderList  "
    press Escape
    sees ImagePreview "!filter:" "\? help"
    types $'f购物\r'
    sees "─ Leaks · filter: 购物 " "┬─ 购物车 @" "\? help"
    press 3
    sees "─ Classes · filter: 购物 "
    press Escape
    sees "!filter:"
    quits
}

test_puts_the_cursor_on_a_mistake() {
    explore "$demo"
    runs "classes leaked and retaind > 1K"
    sees "column 20: .*did you mean 'retained'" "^:classes leaked and retaind > 1K" "─ Leaks"
    waits_for reports '#{cursor_x} #{cursor_y} #{cursor_flag}' '20 39 1'
    press Right Right Right Right Right Right e Enter
    sees "─ Classes: leaked and retained > 1K"
    quits
}

test_scrolls_a_long_line_and_counts_wide_characters() {
    launch 40x20 heaptui "$demo"
    sees "28 leaked"
    types ":objects 购物车"
    waits_for reports '#{cursor_x} #{cursor_y}' '15 19'
    types " or CheckoutAbility or CouponDialog or OrderRow"
    sees "^:.*or OrderRow$"
    press C-c
    quits
}

test_passes_over_chinese_typed_in_the_c_locale() {
    launch 80x24 LC_ALL=C heaptui "$demo"
    sees "28 leaked"
    runs "ro购物ots"
    sees "- Roots"
    quits
}

test_returns_to_a_mark() {
    explore "$demo"
    types $'jjmcoupon\r'
    sees "Marked"
    press 3 "'" c o Tab Enter
    sees "┬─ CouponDialog @" "!─ Classes"
    quits
}

test_takes_keys_from_the_config() {
    configure "bind C-o classes is ViewPU" "bind 9 none" "bind F none" "bind X fix"
    explore "$demo"
    sees "X fix" "!9 Strings"
    press C-o
    sees "─ Classes: is ViewPU"
    press '?'
    find_row C-o
    sees "C-o +classes is ViewPU"
    quits
}

test_opens_despite_a_broken_config() {
    configure "bind X roots" "theme drak" "bind Z summary"
    explore "$demo"
    sees "config:2: there is no theme 'drak'" "─ Leaks"
    press Z
    sees "─ Summary"
    quits
}

run_tests
