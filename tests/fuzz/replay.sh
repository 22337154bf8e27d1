#!/bin/bash
# Runs the seeds of each fuzz target, and the inputs that once made it fail, through that target.
. "$(dirname "$0")/../support/script.bash"

"$source_dir/tests/fuzz/make-seeds" "$build_dir/tests/tools" "$scratch_dir/seeds" || exit

replay_target() {
    "$build_dir/tests/fuzz/replay" "$1" "$scratch_dir/seeds/$1"/* 2>log || fail "$(tail -n 60 log)"
}

for folder in "$scratch_dir"/seeds/*; do
    target=${folder##*/}
    eval "test_${target//-/_}() { replay_target $target; }"
done

run_tests
