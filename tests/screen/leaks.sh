# From a leak to its cause: following paths, cutting, fixing, and reading the source.
# shellcheck shell=bash source=screen.bash
. "$(dirname "$0")/screen.bash"

test_follows_checkout_ability_to_its_root_and_back() {
    launch 80x24 heaptui "$demo"
    sees "28 leaked" "Largest other holder" "ImagePreview @"
    find_row CheckoutAbility
    sees "┬─ CheckoutAbility @" "isDestroyed +true" "\.instance of \{id, alive, inst" "root: global handle"
    press '['
    sees "┬─ \{id, alive, instance\}" "│ +id +[123]$" "alive +true"
    press '[' '[' '['
    sees "┬─ class CheckoutAbility"
    press '[' '['
    sees "The path ends here"
    press ']' ']' ']' ']'
    sees "┬─ \{id, alive, instance\}"
    press Enter
    sees "─ .*\{id, alive, instance\} @[0-9]+ ──" "!─ Leaks"
    press '<' ']'
    sees "─ Leaks .* 2/8" "┬─ CheckoutAbility @"
    press ']' j
    sees "┬─ CouponDialog @"
    quits
}

test_shows_the_other_path_after_one_cut() {
    explore "$demo"
    find_row CouponDialog
    sees "\[bound this\] of bound onExpiry" "root: global handle" "!\.shown of class DialogHistory"
    press p
    sees "Retainers, path 2" "\.shown of class DialogHistory"
    press p
    sees "this is the first again"
    press '[' x
    sees "CouponDialog @[0-9]+ is still held by DialogHistory\.shown" "With 1 cut" "28 leaked" \
        "\.shown of class DialogHistory"
    press '[' x
    sees "With 2 cuts" "27 leaked"
    press u
    sees "With 1 cut" "28 leaked"
    press U
    sees "!With 1 cut"
    quits
}

test_fixes_a_cluster_with_two_keys() {
    explore "$demo"
    press F
    sees "─ Fix" "recent\[\*\]" "a apply"
    press a
    sees "Frees .*48\.0 MiB native" "24 leaked" "─ Leaks .* 1/7" "!ImagePreview"
    press 3
    sees "─ Classes" "With 1 cut"
    runs fix\ leaked
    press a
    sees "all leaks cut free"
    quits
}

test_explains_a_leak_in_plain_text_that_wraps() {
    launch 80x24 heaptui "$demo"
    sees "28 leaked"
    press j e
    sees "^ Leaked CheckoutAbility" "- Object: CheckoutAbility @[0-9]+" '!\*\*' '![\]' "!…$"
    press G
    sees "cannot tell" "!Leaked CheckoutAbility"
    press y
    sees "Copied the text"
    contains "$(tmux show-buffer)" "# Leaked CheckoutAbility"
    quits
}

test_copies_a_row_and_a_chain() {
    explore "$demo"
    press j y
    sees "Copied the row"
    contains "$(tmux show-buffer)" "Ability  CheckoutAbility"
    press Y
    sees "Copied the chain"
    contains "$(tmux show-buffer)" ".instance → CheckoutAbility"
    quits
}

test_shows_the_source_and_opens_the_editor_there() {
    local file=entry/src/main/ets/view/Gallery.ts
    mkdir -p "project/${file%/*}"
    seq -f 'statement %g;' 90 >"project/$file"
    printf '#!/bin/sh\necho "editing $*"; read -r line\n' >editor
    chmod +x editor
    launch 120x40 EDITOR="$PWD/editor --wait" heaptui "$demo"
    sees "28 leaked"
    press v
    sees "give the project's folder"
    runs "source-root project"
    press v
    sees "─ Gallery.ts:17" "> +17 +statement 17;"
    press E
    sees "editing --wait \+17 "
    contains "$(tmux capture-pane -p -J)" "project/$file"
    press Enter
    sees "> +17 +statement 17;"
    quits
}

test_opens_on_the_dominators_when_there_are_no_leaks_to_show() {
    make-rawheap clean clean.rawheap
    explore clean.rawheap
    sees "no leaks" "─ Dominators"
    quits
    make-rawheap --v2 demo flagless.rawheap
    explore flagless.rawheap
    sees "leaks unknown" "─ Dominators" "Cannot tell"
    quits
}

run_tests
