#include "support/hprof_checks.h"

#include "formats/formats.h"

const char *hprof_save(const Hprof *hprof)
{
    return scratch_file("written.hprof", hprof_bytes(hprof)->data, hprof_bytes(hprof)->len);
}

Dump *hprof_open(Hprof *hprof)
{
    hprof_end_dump(hprof);
    Dump *dump = open_dump(hprof_save(hprof));
    assert_ptr_equal(dump->heap->reader, &hprof_reader);
    return dump;
}

const char *class_name_of(const Heap *heap, Object object)
{
    return heap_name(heap, heap_class_of(heap, object)->name);
}

const char *spell_contents(const Heap *heap, uint64_t id)
{
    const char *fields = spell_fields(heap, object_with_id(heap, id), false),
               *class = strstr(fields, "classclass=");
    g_autofree char *before = g_strndup(fields, class ? (size_t)(class - fields) : strlen(fields));
    return lasting_text(g_strchomp(before));
}

const char *root_detail(const Heap *heap, Object object, const char *kind)
{
    Span span = adjacency_span(&heap->refs, heap->count);
    for (RefId ref = span.begin; ref < span.end; ref++)
        if (heap_target(heap, ref) == object &&
            g_str_equal(heap_name(heap, heap_root(heap, ref)->kind), kind))
            return heap_name(heap, heap_root(heap, ref)->detail);
    return NULL;
}

Outcome predicate_outcome(const Heap *heap, const char *predicate, uint64_t id)
{
    auto_pages Bitset *subjects = bitset_new(heap->count);
    auto_pages Bitset *matches = bitset_new(heap->count);
    assert_true(g_strv_contains(hprof_reader.predicates, predicate));
    hprof_reader.predicate(heap, predicate, subjects, matches);
    Object object = object_with_id(heap, id);
    assert_true(bitset_has(subjects, object) || !bitset_has(matches, object));
    return bitset_has(matches, object) ? PASSES : bitset_has(subjects, object) ? FAILS : UNTESTED;
}
