#!/bin/bash
# A dump that really is past a limit on its size is refused in a second of processor time and a gigabyte of memory.
# shellcheck source=faults.bash
. "$(dirname "$0")/faults.bash"

gigabyte=1000000000

# is_refused_quickly CAUSE OPERAND [CAP]: the cap is on data by default, which leaves room to map a file.
is_refused_quickly() {
    local caps=(--cpu=1 "${3:---data}=$gigabyte")
    ! is_sanitized || caps=(--cpu=30)
    refuses "$1" prlimit "${caps[@]}" heaptui summary "$2"
    same "$(find . -name '*.unpacked' -o -name '*.index')" ""
    no_litter
}

# repeat COUNT FILE
repeat() {
    yes "$2" | head -n "$1" | xargs cat
}

# bomb COMPRESSOR GIBIBYTES: prints the file `dump` followed by that many zeros.
bomb() {
    head -c 128M /dev/zero | "$1" >zeros
    "$1" <dump
    repeat $(($2 * 8)) zeros
}

test_each_format_has_no_room_for_too_many_references() {
    local limit maker
    while read -r limit maker; do
        $maker dump >/dev/null
        truncate -s "${limit}G" dump
        echo >>dump
        is_refused_quickly "past the limit of $limit.0 GiB for its format" dump
    done <<'END'
32 make-rawheap demo
16 make-static-rawheap
24 make-snapshot v8
24 make-snapshot ark
16 make-hprof demo
32 make-hprof --jvm demo
4 make-dart 100
4 make-perfetto 100
END
}

# Each packet continues one heap graph with a mebibyte of empty objects.
test_a_trace_is_counted_before_its_objects_are_read() {
    {
        printf '\x0a\x89\x80\x40\x50\1\xc2\3\x82\x80\x40\x28\1'
        yes $'\x12' | head -c 1M | tr '\n' '\0'
    } >packet
    repeat 512 packet >dump
    refuses "has 268,435,456 objects, past the limit" heaptui summary dump
}

test_no_checksum_is_taken_to_find_its_leak_list() {
    make-rawheap demo dump
    truncate -s 33G dump
    printf '{"snapshot_hash":"%064d","leakObjList":[]}' 0 >other.jsleaklist
    is_refused_quickly "dump: is 33.0 GiB, past the limit" dump
}

test_a_dump_that_cannot_be_mapped_is_not_copied() {
    need_no_sanitizer
    make-rawheap demo dump
    bomb zstd 4 >packed
    truncate -s 4G dump
    is_refused_quickly "is 4.0 GiB, past the limit of 954 MiB on this process's memory" dump --as
    is_refused_quickly "more than the limit of 954 MiB on this process's memory" packed --as
}

test_counts_are_checked_before_the_rest_is_unpacked() {
    local count
    make-snapshot v8 sound
    for count in node_count edge_count; do
        sed -E "s/(\"$count\":)[0-9]+/\\15000000000/" sound >dump
        bomb zstd 20 >packed
        is_refused_quickly "says that it has 5,000,000,000" packed
    done
    printf 'dartheap\0\0\0\0\0\0\0\xff\xff\xff\xff\x07' >dump
    bomb zstd 3 >packed
    is_refused_quickly "says that it has 2,147,483,646 objects" packed
}

test_every_compression_is_foretold_from_a_file_a_pipe_or_an_archive() {
    local compressor cause="on course to unpack to more than the limit of 32.0 GiB"
    make-rawheap demo dump
    for compressor in gzip zstd xz bzip2; do
        bomb $compressor 64 >packed
        is_refused_quickly "$cause" packed
        is_refused_quickly "$cause" - < <(cat packed)
        zip -1q - packed >zipped
        is_refused_quickly "$cause" zipped
    done
}

test_ordinary_content_is_foretold_from_the_size_of_its_file() {
    make-rawheap app 400000 dump
    zstd -q <dump >packed
    truncate -s 12G packed
    is_refused_quickly "on course to unpack to more than the limit of 32.0 GiB" packed
}

test_a_size_that_zstd_states_is_believed() {
    make-rawheap app 100000 dump
    { zstd -q --stream-size=$((33 << 30)) <dump || true; } >packed 2>/dev/null
    is_refused_quickly "unpacks to more than the limit of 32.0 GiB" packed
}

# Each tar header is followed by one dump of 128 MiB.
test_many_members_add_up() {
    make-rawheap demo dump
    truncate -s 128M dump
    tar c dump | head -c $((512 + (128 << 20))) | zstd -q >member
    repeat 1000 member >packed
    is_refused_quickly "on course to unpack to more than the limit of 64.0 GiB for one file" packed
}

test_what_hides_its_rate_is_held_to_that_of_waste() {
    make-rawheap demo dump
    bomb zstd 48 | zstd -q >twice
    is_refused_quickly "decompression bomb" twice
    truncate -s 30G dump
    tar cSf sparse dump
    is_refused_quickly "decompression bomb" sparse
}

test_an_archive_gives_its_other_dumps() {
    given_dump demo
    sed -E 's/("node_count":)[0-9]+/\15000000000/' <(make-snapshot v8 sound && cat sound) >huge
    zip -q both.zip huge dump
    exits 0 heaptui leaks --format json both.zip
    same "$(jq .leaked_objects out)" "$(jq .leaked_objects expected)"
    contains "$(heaptui summary both.zip)" "huge: says that it has"
}

# At the rate of its first stretches, this file would unpack to a hundred gigabytes.
test_a_dump_that_opens_with_a_long_run_is_not_refused() {
    {
        printf 'JAVA PROFILE 1.0.2\0\0\0\0\4\0\0\0\0\0\0\0\0'
        printf '\x0c\0\0\0\0\x08\x40\0\x1c'
        printf '\x23\0\0\0\x08\0\0\0\0\x08\0\0\0\x08' && head -c 128M /dev/zero
        printf '\x23\0\0\0\x10\0\0\0\0\0\x40\0\0\x08' && seq 4000000 | gzip -1 | head -c 4M
    } | zstd -q >packed
    same "$(heaptui summary --format json packed | jq .objects)" 2
}

run_tests
