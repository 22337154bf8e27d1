# The examples in the manual work, and it leaves out no command or option.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# Runs each line "    $ COMMAND" of a page. Every indented line after it must be in what it prints, spacing aside.
run_page() {
    local line printed='' running=false ran=0
    make-rawheap demo demo.rawheap
    make-rawheap clean fixed.rawheap
    while IFS= read -r line <&3; do
        if [[ $line == '    $ '* ]]; then
            printed=$(bash -c "${line#'    $ '}" | tr -s ' '; exit "${PIPESTATUS[0]}") || fail "failed: $line"
            running=true ran=$((ran + 1))
        elif [[ $line != '    '* ]]; then
            running=false
        elif $running && [[ $line != '    ...' ]]; then
            contains "$printed" "$(tr -s ' ' <<<"$line" | sed 's/^ //')"
        fi
    done 3<"$source_dir/docs/$1"
    ((ran > 0))
}

test_the_tutorial() {
    run_page tutorial.md
}

test_the_page_on_automation() {
    run_page automation.md
}

test_the_page_on_json() {
    run_page json.md
}

test_the_examples_of_the_man_page() {
    make-rawheap demo demo.rawheap
    sed -n 's/^\.Dl //p' "$source_dir/man/heaptui.1" >examples
    [[ -s examples ]]
    bash -e examples >out
    contains "$(cat out)" CheckoutAbility
    contains "$(cat large.csv)" OrderList
}

test_the_example_config_and_theme() {
    make-rawheap demo demo.rawheap
    awk '/^\.Ed/ { file = "" } file { print >file } /^\.Bd/ { file = ++blocks == 1 ? "config" : "mine.theme" }' "$source_dir/man/heaptui-config.5"
    contains "$(heaptui leaks demo.rawheap --config config --theme ./mine.theme)" "Task "
}

test_the_man_pages_name_every_command_and_option() {
    local word manual
    manual=$(cat "$source_dir"/man/heaptui*)
    heaptui help commands | awk '/^  [a-z]/ { print $1 }' >command-names
    heaptui help options | awk '/^  --/ { print substr($1, 2) }' >option-names
    [[ -s command-names && -s option-names ]]
    while read -r word; do
        grep -qE "^\.(It|Cm) .*\b$word\b" <<<"$manual" || fail "the manual lacks the command $word"
    done <command-names
    while read -r word; do
        grep -qE "^\.It .*\\\\$word\b" <<<"$manual" || fail "the manual lacks the option -$word"
    done <option-names
}

run_tests
