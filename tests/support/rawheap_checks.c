#include "support/rawheap_checks.h"

#include <inttypes.h>

Dump *try_dump(const char *path, GError **error)
{
    return dump_open(path, &(LoadOptions){0}, NULL, &(Task){0}, error);
}

GByteArray *read_dump(const char *path)
{
    char *bytes;
    gsize size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_byte_array_new_take((guint8 *)bytes, size);
}

size_t length_without_trailer(const GByteArray *dump)
{
    return bytes_le32((Bytes){dump->data, dump->len}, dump->len - 8);
}

size_t count_flagged(const Dump *dump, const char *flag)
{
    size_t count = 0;
    for (Object object = 0; object < dump->heap->count; object++) {
        Value value = heap_property(dump->heap, object, flag);
        count += value.kind == VALUE_BOOLEAN && value.boolean && graph_reachable(&dump->graph, object);
    }
    return count;
}

G_GNUC_PRINTF(1, 2) static const char *kept(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return lasting_text(text);
}

const char *show_value(const Heap *heap, Value value)
{
    static const char *const plain[] = {"absent", "?", "null", "undefined"};
    if (value.kind <= VALUE_UNDEFINED)
        return plain[value.kind];
    if (value.kind == VALUE_BOOLEAN)
        return value.boolean ? "true" : "false";
    if (value.kind != VALUE_OBJECT)
        return value.kind == VALUE_INTEGER ? kept("%" PRId64, value.integer) : kept("%g", value.real);
    g_autoptr(GString) text = g_string_new(NULL);
    if (heap_text(heap, value.object, 100, text))
        return kept("\"%s\"", text->str);
    Role role = heap_role(heap, value.object);
    return kept("%s%s%s", value.weak ? "weak " : "",
                role == ROLE_CLASS       ? "class "
                : role == ROLE_PROTOTYPE ? "prototype "
                                         : "",
                heap_name(heap, heap_class_of(heap, value.object)->name));
}

static const char *show_link(const Heap *heap, Link link)
{
    static const char *const kinds[] = {
        [LINK_PROPERTY] = ".",          [LINK_ELEMENT] = "",           [LINK_MEMBER] = "member",
        [LINK_ENTRY] = "entry ",        [LINK_REACTION] = "reaction",  [LINK_EXPORT] = "export ",
        [LINK_VARIABLE] = "variable",   [LINK_SCOPE] = "scope",        [LINK_TARGET] = "",
        [LINK_PROTOTYPE] = "prototype", [LINK_INTERNAL] = "internal ", [LINK_ROOT] = "root ",
        [LINK_KEYED] = "keyed"};
    const char *detail = link.kind == LINK_ENTRY  ? show_value(heap, link.key)
                         : link.name              ? link.name
                         : link.index == NO_INDEX ? ""
                                                  : kept("[%" PRId64 "]", link.index);
    return kept("%s%s", kinds[link.kind], detail);
}

const char *show_fields(const Heap *heap, Object object)
{
    Field fields[64];
    size_t count = heap_fields(heap, object, false, 0, G_N_ELEMENTS(fields), fields);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(fields)); i++)
        if (fields[i].link.kind != LINK_PROTOTYPE)
            g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", show_link(heap, fields[i].link),
                                   show_value(heap, fields[i].value));
    return kept("%s", text->str);
}

const char *show_hop(const Heap *heap, Object owner, Object target)
{
    g_autoptr(GArray) hops = g_array_new(false, false, sizeof(Hop));
    g_array_append_vals(hops, &(Hop){owner, owner, NO_REF, NO_REF}, 1);
    for (size_t i = 0; i < hops->len; i++) {
        Hop from = g_array_index(hops, Hop, i);
        Span span = adjacency_span(&heap->refs, from.holder);
        for (RefId ref = span.begin; ref < span.end; ref++) {
            Hop hop = {owner, from.holder, i ? from.first : ref, ref};
            if (heap_target(heap, ref) == target)
                return show_link(heap, heap_link(heap, &hop));
            hop.holder = heap_target(heap, ref);
            if (heap_role(heap, hop.holder) == ROLE_STORAGE)
                g_array_append_val(hops, hop);
        }
    }
    return "not held";
}
