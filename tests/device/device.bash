# What the stand-ins for hdc and adb share. The "device" is the folder $DEVICE: its data/ is the device's /data, and
# the other files in it are settings that tests write. Nothing here opens a socket or reaches a real device.
# shellcheck shell=bash

: "${DEVICE:?is not set}"

has() {
    [[ -e $DEVICE/$1 ]]
}

# setting NAME DEFAULT
setting() {
    if has "$1"; then printf '%s\n' "$(<"$DEVICE/$1")"; else printf '%s\n' "$2"; fi
}

# next_of NAME: sets `next` to the first word of a setting, and drops that word unless it is the last.
next_of() {
    local rest
    read -r next rest <"$DEVICE/$1"
    [[ -z $rest ]] || echo "$rest" >"$DEVICE/$1"
}

# Logs a call. The setting `hang` is a pattern for calls that never answer, and `reply` is a pattern with, on its
# second line, what such calls print instead of working; `reply-once` likewise, for one call.
intercept() {
    local call=$* name pattern
    echo "$call" >>"$DEVICE/calls"
    if [[ -t 0 || -t 1 || -t 2 ]] || { : </dev/tty; } 2>/dev/null; then
        touch "$DEVICE/saw-terminal"
    fi
    if has hang && [[ $call =~ $(<"$DEVICE/hang") ]]; then
        echo $$ >"$DEVICE/hung"
        exec sleep 60
    fi
    for name in reply-once reply; do
        if has $name && read -r pattern <"$DEVICE/$name" && [[ $call =~ $pattern ]]; then
            sed '1d; s/$/\r/' "$DEVICE/$name"
            [[ $name == reply ]] || rm "$DEVICE/$name"
            exit 0
        fi
    done
}

# Joins the words and gives them to a second shell, as the bridges do. Lines come back with CR LF.
device_shell() {
    local command=$*
    PATH=$DEVICE/bin:$PATH sh -c "${command// \/data\// $DEVICE/data/}" 2>&1 | sed "s|$DEVICE||; s/\$/\r/"
}

# start_writing PATH: the app begins to write the next of the files that the setting `dumps` names.
start_writing() {
    next_of dumps
    mkdir -p "${1%/*}"
    printf '%s\n' "$1" "$next" >"$DEVICE/writing"
    setting growth all >"$DEVICE/steps"
    write_more "${1%/*}"
}

# The app writes in step with the listings of its folder, so that no test depends on a clock. Each listing takes the
# next step of the setting `growth`: a size, `bare` for a rawheap without its trailer, `all`, `exit` for the end of the
# app, `expire` for the removal of the file, or `move` for its arrival, whole, in the folder of commercial builds.
write_more() {
    local path dump
    { read -r path && read -r dump; } <"$DEVICE/writing"
    [[ $path == "$1"/* ]] || return 0
    next_of steps
    case $next in
    all) cp "$dump" "$path" ;;
    bare) head -c $(($(tail -c 8 "$dump" | od -An -tu4 -N4))) "$dump" >"$path" ;;
    exit) rm -f "$DEVICE/running" ;;
    expire) rm "$path" ;;
    move) rm "$path" && cp "$dump" "$DEVICE/data/log/reliability/resource_leak/memory_leak/hidumper-${path##*/}" ;;
    *) head -c "$next" "$dump" >"$path" ;;
    esac
    [[ ! $next =~ all|exit|expire|move ]] || rm "$DEVICE/writing"
}

# The next of the setting `heap`, in kB. At `exit` the app ends.
next_heap_size() {
    next_of heap
    [[ $next != exit ]] || { rm -f "$DEVICE/running" && false; }
}

is_running() {
    has running && [[ $(<"$DEVICE/running") == *" $1" ]]
}
