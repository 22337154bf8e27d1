#!/bin/bash
# The completion scripts, in the shells that they are for.
# shellcheck source=../support/script.bash
. "$(dirname "$0")/../support/script.bash"

# typed TEXT SET-UP SHELL...: types the text, Tab and Enter, and prints the arguments that heaptui would have got.
# zsh provides the terminal. Nothing is typed before the prompt shows that the line editor is reading.
typed() {
    touch shop.rawheap
    # shellcheck disable=SC2016 # this is for zsh
    TERM=dumb timeout 120 zsh -f -c '
        zmodload zsh/zpty
        zpty shell "${@:3}"
        zpty -w shell "$2; heaptui() { echo \"\$*\" >arguments; exit; }; PS1=ready\$((1 + 1))"
        zpty -r shell screen "*ready2*"
        zpty -w shell "heaptui $1"$'\''\t'\''
        zpty -r shell >/dev/null' zsh "$@" || true
    cat arguments
    rm arguments
}

# completes SET-UP SHELL...
completes() {
    same "$(typed domin "$@")" dominators
    same "$(typed sho "$@")" shop.rawheap
    same "$(typed 'leaks sho' "$@")" "leaks shop.rawheap"
    same "$(typed 'leaks --show-s' "$@")" "leaks --show-strings"
    same "$(typed 'leaks --format js' "$@")" "leaks --format json"
    same "$(typed 'leaks --baseline sho' "$@")" "leaks --baseline shop.rawheap"
}

test_bash() {
    completes ". $build_dir/generated/bash/heaptui" bash --norc -i
}

test_zsh() {
    cp "$build_dir/generated/zsh/_heaptui" .
    completes "fpath+=($PWD); autoload compinit; compinit -u" zsh -f -i
}

run_tests
