# What the tests of capture share. It puts the stand-ins ahead of any real hdc or adb.
# shellcheck shell=bash source=../support/script.bash
. "$(dirname "${BASH_SOURCE[0]}")/../support/script.bash"

export STAND_INS=$source_dir/tests/device
export PATH=$STAND_INS:$PATH
app=com.example.shop

# given SETTING [LINE...]: see device.bash and the stand-ins for what each setting does.
given() {
    printf '%s\n' "${@:2}" >"$DEVICE/$1"
}

# new_device DUMP...: a device, not yet plugged in, on which the app runs and writes these dumps in turn.
new_device() {
    export DEVICE=$PWD/.device
    mkdir -p "$DEVICE"/{bin,data}
    local tool
    for tool in am dumpsys getconf getprop hidumper ls perfetto pidof; do
        ln -s "$STAND_INS/system" "$DEVICE/bin/$tool"
    done
    given running "$app 4242"
    given dumps "$*"
    given heap 20000
    touch "$DEVICE/calls"
}

# target KEY STATE: a row of `hdc list targets -v`.
target() {
    printf '%s\t\tUSB\t%s\tlocalhost\thdc' "$1" "$2"
}

harmony_device() {
    new_device "$@"
    given targets "$(target PHONE1 Connected)"
    mkdir -p "$DEVICE"/data/log/{reliability/resource_leak/memory_leak,faultlog/temp}
}

android_device() {
    new_device "$@"
    given serials 'PIXEL1     device usb:1-1 product:oriole model:Pixel_6 transport_id:1'
}

calls() {
    cat "$DEVICE/calls"
}

files_on_device() {
    find "$DEVICE/data" -type f -printf '%f\n' | sort | xargs
}

# The files in the working directory, hidden drafts included, but for those of the test itself.
files_here() {
    find . -maxdepth 1 -type f ! -name out ! -name err -printf '%f\n' | sort | xargs
}

# captures EXPECTED ARGUMENTS...: captures the app, and compares the one dump that is saved.
captures() {
    exits 0 heaptui capture "$app" "${@:2}"
    cmp "$1" "$(cat out)"
}

# fails CAUSE ARGUMENTS...: the capture is refused, and leaves no file.
fails() {
    refuses "$1" heaptui capture "$app" "${@:2}"
    same "$(files_here)" ""
}

# eventually COMMAND...
eventually() {
    local _
    for _ in {1..400}; do
        ! "$@" || return 0
        sleep 0.05
    done
    fail "never came true: $*"
}

# Whether the stand-in that hung has died. Where nothing adopts orphans, it stays a zombie.
hung_has_died() {
    ! grep -qs '^State:.[^Z]' "/proc/$(<"$DEVICE/hung")/status"
}
