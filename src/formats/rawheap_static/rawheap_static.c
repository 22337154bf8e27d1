/* HarmonyOS binary dumps of statically typed ArkTS, version 3. */
#include "formats/formats.h"
#include "formats/rawheap_static/inspect.h"
#include "formats/rawheap_static/load.h"

static Claims claims(G_GNUC_UNUSED Bytes start)
{
    return (Claims){.reference_bytes = sizeof(uint32_t)};
}

static void *attach(const Heap *heap)
{
    const Store *store = heap->store;
    Static dump = {.file = heap->file,
                   .count = heap->count,
                   .places = store_exactly(store, "static.places", sizeof(uint64_t), heap->count),
                   .ids = address_map_attach(store),
                   .waypoints = waypoints_attach(store)};
    dump.layouts = store_items(store, "static.layouts", sizeof(Layout), &dump.layout_count);
    dump.names = store_items(store, "static.names", sizeof(NameId), &dump.name_count);
    return dump.places ? g_memdup2(&dump, sizeof dump) : NULL;
}

static uint64_t id(const Heap *heap, Object object)
{
    return static_id(heap->reader_state, object);
}

static bool text(const Heap *heap, Object object, size_t limit, GString *out)
{
    Item item = static_item(heap->reader_state, object);
    if (item.tag != TAG_STRING)
        return false;
    size_t size = MIN(item.text.size, limit);
    for (int tail = 0; tail < 3 && (bytes_u8(item.text, size) & 0xc0) == 0x80; tail++)
        size++;
    g_string_append_len(out, (const char *)item.text.data, (gssize)size);
    return true;
}

const Reader rawheap_static_reader = {
    .name = "rawheap-static",
    .recognise = records_recognise,
    .claims = claims,
    .load = static_load,
    .attach = attach,
    .detach = g_free,
    .id = id,
    .link = static_link,
    .fields = static_fields,
    .read_property = static_read_property,
    .outline = static_outline,
    .text = text,
    .identity = id,
};
