# For script tests that read the program's JSON.
# shellcheck shell=bash

# ask PROGRAM ARGUMENT...: what a jq program makes of the JSON that heaptui prints for the arguments.
ask() {
    heaptui --format json "${@:2}" >answer.json
    jq -cr "$1" answer.json
}

# shop NAME: the path of one of the corpus's dumps of the shop app, such as v1 or oom.v1.
shop() {
    corpus "ark/shop/shop.$1.rawheap"
}
