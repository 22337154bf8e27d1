#!/bin/bash
# Each way to install, into a scratch folder, tried by a user who is not root. `./bootstrap installs` runs this.
# shellcheck source=support/script.bash
. "$(dirname "$0")/support/script.bash"
# shellcheck source=support/user.bash
. "$source_dir/tests/support/user.bash"

version=$(sed -n 's/^PACKAGE_VERSION = //p' "$build_dir/Makefile")
tarball=$build_dir/heaptui-$version.tar.gz
umask 022

# as_user PREFIX COMMAND...: runs it in the user's home, with nothing of ours in reach but what is installed.
as_user() {
    "${ordinary_user[@]}" env -i -C home HOME="$PWD/home" PATH="$1/bin:/usr/bin:/bin" "${@:2}"
}

given_user() {
    mkdir home
    make-rawheap demo home/dump
    hand_to_ordinary_user home
}

# works_from PREFIX
works_from() {
    given_user
    same "$(as_user "$1" sh -c 'command -v heaptui')" "$1/bin/heaptui"
    same "$(as_user "$1" heaptui leaks --theme solarized --format json dump | jq .leaked_objects)" 28
    contains "$(ls home/.cache/heaptui)" .index
    as_user "$1" heaptui summary --theme "$1/share/heaptui/themes/light.theme" dump >/dev/null
    contains "$(as_user "$1" man -w 1 heaptui)" "$1/share/man/man1/heaptui.1"
    contains "$(as_user "$1" man -w 5 heaptui-config)" "$1/share/man/man5/heaptui-config.5"
    contains "$(as_user "$1" man heaptui)" SYNOPSIS
    same "$(cat "$1/share/bash-completion/completions/heaptui")" "$(as_user "$1" heaptui completion bash)"
    same "$(cat "$1"/share/zsh/*/_heaptui)" "$(as_user "$1" heaptui completion zsh)"
}

# Builds in the folder `source`, which is gone by the time the program runs. Optimising would only slow this down.
installs_and_works() {
    local prefix=$PWD/prefix
    (cd source && ./configure --quiet --prefix="$prefix" CFLAGS=-O0 && make && make install) >/dev/null
    [[ ! -d source/.git ]] || same "$(git -C source status --porcelain)" ""
    rm -rf source
    works_from "$prefix"
    # The themes that ship are compiled in too, so only a new one shows that the folder is found.
    cp "$prefix"/share/heaptui/themes/{light,site}.theme
    as_user "$prefix" heaptui summary --theme site dump >/dev/null
}

test_a_clone() {
    [[ -e $source_dir/.git ]] || exit 77
    git clone --quiet --depth 1 "file://$source_dir" source
    (cd source && autoreconf --install 2>/dev/null)
    installs_and_works
}

test_the_tarball() {
    make -C "$build_dir" dist
    mkdir source
    tar -xf "$tarball" -C source --strip-components=1
    installs_and_works
}

test_the_tarball_lacks_nothing() {
    [[ -e $source_dir/.git ]] || exit 77
    make -C "$build_dir" dist
    tar -tf "$tarball" | cut -d/ -f2- | sort >shipped
    same "$(git -C "$source_dir" ls-files | grep -vE '^\.(ci/|gitignore)' | sort | comm -23 - shipped)" ""
}

# `./bootstrap check` runs the whole suite, so one test is enough to show that it can run from the tarball.
test_distcheck() {
    make -C "$build_dir" distcheck DISTCHECK_CONFIGURE_FLAGS='--quiet CFLAGS=-O0' TESTS=tests/faults/bad-input.sh >log ||
        fail "$(tail -n 40 log)"
}

test_the_package() {
    make -C "$build_dir" deb >/dev/null
    local package
    package=$build_dir/heaptui_${version}_$(dpkg --print-architecture).deb
    contains "$(dpkg-deb --field "$package" Depends)" libncursesw
    same "$(dpkg-deb --contents "$package" | grep -vE '^[-d]rw.r-.r-. root/root ')" ""
    dpkg-deb --raw-extract "$package" root
    (cd root && md5sum --quiet --check DEBIAN/md5sums)
    works_from "$PWD/root/usr"
}

test_the_static_binary() {
    "$source_dir/bootstrap" static >log 2>&1 || fail "$(tail -n 40 log)"
    given_user
    cp "$source_dir/build-static/heaptui" home
    lacks "$(readelf --program-headers home/heaptui)" interpreter
    tar -C home -cJf home/dump.tar.xz dump
    same "$(as_user none env -i ./heaptui leaks --no-cache --theme light --format json dump.tar.xz | jq .leaked_objects)" 28
}

run_tests
