#include "support/hprof_checks.h"

#include "base/text.h"
#include "formats/formats.h"

static const char *keep(GString *text)
{
    const char *kept = g_intern_string(text->str);
    g_string_free(text, true);
    return kept;
}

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

const char *describe_value(const Heap *heap, Value value)
{
    GString *text = g_string_new(NULL);
    if (value.kind == VALUE_INTEGER)
        g_string_printf(text, "%" G_GINT64_FORMAT, value.integer);
    else if (value.kind == VALUE_REAL)
        text_append_real(text, value.real);
    else if (value.kind == VALUE_BOOLEAN)
        g_string_assign(text, value.boolean ? "true" : "false");
    else if (value.kind != VALUE_OBJECT)
        g_string_assign(text, value.kind == VALUE_NULL     ? "null"
                              : value.kind == VALUE_ABSENT ? "absent"
                                                           : "?");
    else if (heap_text(heap, value.object, SIZE_MAX, text))
        g_string_append_c(g_string_prepend_c(text, '"'), '"');
    else
        g_string_assign(text, class_name_of(heap, value.object));
    return keep(text);
}

static const char *describe_link(const Heap *heap, Link link)
{
    GString *text = g_string_new(NULL);
    if (link.kind == LINK_ELEMENT)
        g_string_printf(text, "[%" G_GINT64_FORMAT "]", link.index);
    else if (link.kind == LINK_ENTRY)
        g_string_printf(text, "{%s}", describe_value(heap, link.key));
    else if (link.kind == LINK_MEMBER)
        g_string_assign(text, "has");
    else
        g_string_printf(text, link.kind == LINK_PROPERTY ? ".%s" : "<%s>", link.name);
    return keep(text);
}

const char *describe_fields(const Heap *heap, Object object)
{
    Field fields[32];
    size_t count = heap_fields(heap, object, false, 0, G_N_ELEMENTS(fields), fields);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(fields)); i++)
        if (fields[i].link.kind != LINK_PROTOTYPE)
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", describe_link(heap, fields[i].link),
                                   describe_value(heap, fields[i].value));
    return keep(text);
}

const char *describe_hop(const Heap *heap, Object owner, Object target)
{
    auto_pages Bitset *seen = bitset_new(heap->count);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(Hop));
    g_array_append_val(queue, ((Hop){owner, owner}));
    for (size_t i = 0; i < queue->len; i++) {
        Hop hop = g_array_index(queue, Hop, i);
        Span span = adjacency_span(&heap->refs, hop.holder);
        for (hop.last = span.begin; hop.last < span.end; hop.last++) {
            Object next = heap_target(heap, hop.last);
            hop.first = i == 0 ? hop.last : hop.first;
            if (next == target)
                return describe_link(heap, heap_link(heap, &hop));
            if (heap_role(heap, next) == ROLE_STORAGE && bitset_claim(seen, next))
                g_array_append_val(queue, ((Hop){owner, next, hop.first}));
        }
    }
    return "no hop";
}

const char *describe_notes(const Heap *heap)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < heap->note_count; i++)
        g_string_append_printf(text, "%s: %s\n", heap_name(heap, heap->notes[i].label),
                               heap_name(heap, heap->notes[i].text));
    return keep(text);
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
