# How the benchmark measures, and prints a row.
# shellcheck shell=bash

runs=${BENCH_RUNS:-5}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config XDG_STATE_HOME=$work/state LC_ALL=C.UTF-8

# Measurements end the benchmark if their command fails, so that no figure stands for a run that did not work.
die() {
    echo "bench: $*" >&2
    kill "$$"
    exit 1
}

calculate() {
    awk "BEGIN { printf \"%.6g\", $1 }"
}

empty_cache() {
    rm -rf "$XDG_CACHE_HOME"
}

# milliseconds RUNS PREPARE COMMAND...: the median wall time.
milliseconds() {
    local count=$1 prepare=$2 start run
    shift 2
    for ((run = 0; run < count; run++)); do
        "$prepare"
        start=${EPOCHREALTIME/./}
        "$@" >/dev/null 2>"$work/errors" || die "$*: $(tail -n 1 "$work/errors")"
        echo $((${EPOCHREALTIME/./} - start))
    done | sort -n | awk '{ sorted[NR] = $1 } END { print sorted[int((NR + 1) / 2)] / 1000 }'
}

cold() {
    milliseconds "$runs" empty_cache heaptui "$@"
}

warm() {
    heaptui "$@" >/dev/null || die "heaptui $*"
    milliseconds "$runs" true heaptui "$@"
}

# peak COMMAND...: runs it once, and prints its wall time in ms and its peak resident memory in MB.
peak() {
    command time -f '%e %M' -o "$work/time" "$@" >/dev/null 2>"$work/errors" || die "$*: $(tail -n 1 "$work/errors")"
    awk '{ print $1 * 1000, $2 * 1024 / 1e6 }' "$work/time"
}

# anonymous COMMAND...: the most memory in MB that the kernel could not have reclaimed, sampled as fast as bash can.
anonymous() {
    local most=0 name kilobytes
    "$@" >/dev/null &
    while [[ -r /proc/$!/exe ]]; do
        while read -r name kilobytes _; do
            [[ $name != RssAnon: ]] || ((kilobytes < most)) || most=$kilobytes
        done <"/proc/$!/status"
    done 2>/dev/null
    wait "$!" || die "$*"
    calculate "$most * 1024 / 1e6"
}

summary_field() {
    heaptui summary "$2" --format json | jq ".$1"
}

megabytes() {
    calculate "$(stat -Lc %s "$1") / 1e6"
}

# row WHAT OURS UNIT AGAINST THEIRS WAY TARGET
# WAY is `faster` for theirs / ours of at least the target, or `within` for ours / theirs of at most the target.
row() {
    awk -v what="$1" -v ours="$2" -v unit="$3" -v against="$4" -v theirs="$5" -v way="$6" -v target="$7" '
        function figure(number) { return sprintf(number >= 10 || number == 0 ? "%.0f" : "%.1f", number) " " unit }
        BEGIN {
            ratio = way == "faster" ? theirs / ours : theirs ? ours / theirs : ours ? 1e9 : 0
            met = way == "faster" ? ratio >= target : ratio <= target
            printf "| %s | %s | %s, %s | %s | %s %s%s |\n", what, figure(ours), against, figure(theirs),
                sprintf(way == "faster" ? "%.1f× faster" : "%.2f×", ratio), way == "faster" ? "≥" : "≤", target, met ? "" : " **missed**"
        }'
}

budget() {
    row "$1" "$2" "$3" budget "$4" within 1
}

skipped() {
    echo "| $1 | | not run: set $2 | | |"
}
