#include "support/spelling.h"

#include "base/text.h"
#include "heap/builder.h"

#include <inttypes.h>

static const char *finish(GString *text)
{
    g_autofree char *own = g_string_free(text, false);
    return lasting_text(own);
}

const char *spell_value(const Heap *heap, Value value)
{
    static const char *const words[] = {"-", "?", "null", "undefined"};
    if (value.kind <= VALUE_UNDEFINED)
        return words[value.kind];
    if (value.kind == VALUE_BOOLEAN)
        return value.boolean ? "true" : "false";
    GString *out = g_string_new(NULL);
    if (value.kind == VALUE_INTEGER)
        g_string_printf(out, "%" PRId64, value.integer);
    else if (value.kind == VALUE_REAL)
        text_append_real(out, value.real);
    else if (heap_text(heap, value.object, SIZE_MAX, g_string_assign(out, "\"")))
        g_string_append_c(out, '"');
    else
        g_string_printf(out, "%s%s", value.weak ? "~" : "",
                        heap_name(heap, heap_class_of(heap, value.object)->name));
    return finish(out);
}

static void append_link(GString *out, const Heap *heap, Link link)
{
    static const char *const kinds[] = {[LINK_PROPERTY] = ".",        [LINK_ELEMENT] = "",
                                        [LINK_MEMBER] = "member",     [LINK_ENTRY] = "",
                                        [LINK_REACTION] = "reaction", [LINK_EXPORT] = "export:",
                                        [LINK_VARIABLE] = "variable", [LINK_SCOPE] = "scope",
                                        [LINK_TARGET] = "target:",    [LINK_PROTOTYPE] = "class",
                                        [LINK_INTERNAL] = "vm:",      [LINK_ROOT] = "root:",
                                        [LINK_KEYED] = "keyed"};
    g_string_append_printf(out, "%s%s%s", kinds[link.kind],
                           link.kind == LINK_VARIABLE && link.name ? ":" : "", link.name ? link.name : "");
    if (link.index != NO_INDEX)
        g_string_append_printf(out, "[%" PRId64 "]", link.index);
    if (link.kind == LINK_ENTRY)
        g_string_append_printf(out, "{%s}", spell_value(heap, link.key));
}

static GString *spell_range(const Heap *heap, Object object, bool raw, size_t first, size_t count,
                            size_t *total)
{
    g_autofree Field *fields = g_new(Field, count);
    *total = heap_fields(heap, object, raw, first, count, fields);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < count && first + i < *total; i++) {
        append_link(g_string_append(out, i ? " " : ""), heap, fields[i].link);
        g_string_append_printf(out, "=%s", spell_value(heap, fields[i].value));
    }
    return out;
}

const char *spell_fields(const Heap *heap, Object object, bool raw)
{
    size_t total = heap_fields(heap, object, raw, 0, 0, NULL);
    return finish(spell_range(heap, object, raw, 0, total, &total));
}

const char *spell_page(const Heap *heap, Object object, size_t first, size_t count)
{
    size_t total;
    GString *out = spell_range(heap, object, false, first, count, &total);
    g_string_append_printf(out, " of %zu", total);
    return finish(out);
}

const char *spell_hop(const Heap *heap, Object owner, Object target)
{
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(Hop));
    auto_pages Bitset *seen = bitset_new(heap->count);
    g_array_append_vals(queue, &(Hop){owner, owner, NO_REF, NO_REF}, 1);
    for (size_t next = 0; next < queue->len; next++) {
        Hop from = g_array_index(queue, Hop, next);
        Span span = adjacency_span(&heap->refs, from.holder);
        for (RefId ref = span.begin; ref < span.end; ref++) {
            Hop hop = {owner, from.holder, next ? from.first : ref, ref};
            Object end = heap_target(heap, ref);
            if (end == target) {
                GString *out = g_string_new(NULL);
                append_link(out, heap, heap_link(heap, &hop));
                return finish(out);
            }
            hop.holder = end;
            if (heap_role(heap, end) == ROLE_STORAGE && bitset_claim(seen, end))
                g_array_append_val(queue, hop);
        }
    }
    fail_msg("object %u does not hold object %u", owner, target);
    return "";
}

Object object_at(const Heap *heap, Object object, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", 0);
    for (char **name = names; *name; name++) {
        Value value = heap_property(heap, object, *name);
        assert_true(heap_knows_field(heap, *name));
        assert_int_equal(value.kind, VALUE_OBJECT);
        object = value.object;
    }
    return object;
}

Object object_of_class(const Heap *heap, const char *name, Role role)
{
    for (Object object = 0; object < heap->count; object++)
        if (heap_role(heap, object) == role &&
            g_str_equal(heap_name(heap, heap_class_of(heap, object)->name), name))
            return object;
    fail_msg("no object of class %s", name);
    return NO_OBJECT;
}

bool notes_mention(const Heap *heap, const char *text)
{
    for (size_t i = 0; i < heap->note_count; i++)
        if (strstr(heap_name(heap, heap->notes[i].text), text))
            return true;
    return false;
}

/* From a block of exactly this size, so that a sanitizer sees any read past its end. */
static bool opens_complete(const Reader *reader, const uint8_t *data, size_t size)
{
    g_autofree uint8_t *copy = g_memdup2(data, size);
    g_autoptr(Store) store = store_new(NULL, "damaged");
    g_autoptr(GError) error = NULL;
    Bytes file = {copy, size};
    if (!reader->recognise(file) || !builder_run(reader, file, &(LoadOptions){0}, store, &(Task){0}, &error))
        return false;
    g_autoptr(Heap) heap = heap_attach(reader, file, store);
    assert_non_null(heap);
    exercise_reader(heap);
    auto_pages Bitset *objects = bitset_new(heap->count);
    for (const char *const *name = reader->predicates; name && *name; name++)
        reader->predicate(heap, *name, objects, objects);
    assert_int_equal(notes_mention(heap, "Cut short"), heap->facts.incomplete);
    return !heap->facts.incomplete;
}

size_t open_damaged(const Reader *reader, const GByteArray *file)
{
    g_autofree uint8_t *changed = g_memdup2(file->data, file->len);
    size_t complete = 0;
    for (size_t at = 0; at < file->len; at++) {
        complete += opens_complete(reader, file->data, at);
        changed[at] ^= (uint8_t)(1 << at % 8 | at / 8 % 4);
        opens_complete(reader, changed, file->len);
        changed[at] = file->data[at];
    }
    return complete;
}
