#!/bin/bash
# Reports and explanations; the HTML one in a real browser.
# shellcheck source=../support/script.bash disable=SC2016
. "$(dirname "$0")/../support/script.bash"

# browse FILE: prints the page as it stands once its scripts have run.
browse() {
    local browser flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --user-data-dir="$PWD/profile"
        '--window-size=1200,800' --allow-file-access-from-files)
    browser=$(command -v chromium || command -v chromium-browser) || exit 77
    ((EUID)) || flags+=(--no-sandbox)
    "$browser" "${flags[@]}" --dump-dom "file://$PWD/$1" 2>browser.log
}

# The report's policy lets no other script run in it, so a page around it does the clicking.
test_the_report_in_a_browser() {
    make-rawheap hostile hostile
    heaptui report hostile --show-strings --output report.html
    cp "$source_dir/tests/cli/report-driver.html" driver.html
    browse driver.html >page
    same "$(sed -n 's/.*<pre id="seen">\(.*\)<\/pre>.*/\1/p' page | jq -r 'to_entries[] | "\(.key) \(.value)"')" "scripts 1
foreignElements 0
hostileNameIsText true
fetched 0
chartIsLaidOut true
zoomsIn true
zoomsOut true
rowsFold true"
}

test_the_report_refers_to_nothing_outside_itself() {
    make-rawheap demo demo
    heaptui report demo >report.html
    contains "$(cat report.html)" "default-src 'none'"
    same "$(grep -ciE 'https?:|src=|href=|url\(|@import' report.html)" 0
}

test_sections() {
    make-rawheap demo demo
    make-rawheap clean clean
    heaptui report clean demo --output report.md
    same "$(sed -n 's/^##* //p' report.md)" "Heap report: demo
Summary
Leaks
Leaks by cause
Chains to the leaks
Heaviest chains
Diff"
    same "$(grep -c '28 leaked objects' report.md)" 1
    same "$(heaptui report clean | sed -n 's/<h2>\(.*\)<.h2>/\1/p' | tr '\n' ,)" "Summary,Leaks,Heaviest chains,"
    refuses "html or markdown" heaptui report demo --format json
}

test_explain() {
    make-rawheap demo demo
    mkdir -p project/entry/src/main/ets/view
    seq -f 'line %g of the source' 40 >project/entry/src/main/ets/view/Coupon.ts
    local part
    heaptui explain demo CouponDialog --source-root project >explanation
    for part in '# Leaked CouponDialog' '**Pattern:** bound function' '## Remedy' '- DialogHistory.shown\[\*\]' \
        '* [bound this] → CouponDialog' '>   31  line 31 of the source' '## What the dump cannot tell'; do
        contains "$(cat explanation)" "$part"
    done
}

run_tests
