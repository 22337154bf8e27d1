# Being a user whom permissions bind, even when root runs the tests. Source this after script.bash.
# shellcheck shell=bash

# What to put before a command.
ordinary_user=()
((EUID != 0)) || ordinary_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# hand_to_ordinary_user FOLDER: skips the test if there is no such user, or the folder is out of their reach.
hand_to_ordinary_user() {
    ((EUID == 0)) || return 0
    chmod go+x "${scratch_dir:?}" .
    chown -R 65534:65534 "$1" && "${ordinary_user[@]}" test -w "$PWD/$1" || exit 77
}
