#include "input/memo.h"

#include "base/draft.h"
#include "formats/formats.h"
#include "heap/cache.h"

/* Kind, cut short, member, file in the cache, that file's identity, note. */
#define ITEM_TYPE "(ubaysss)"

static char *identity(const struct stat *status)
{
    GString *text = g_string_new(NULL);
    mapping_append_identity(text, status);
    return g_string_free(text, false);
}

static char *memo_path(const char *cache, const char *subject, const struct stat *file)
{
    g_autofree char *file_identity = identity(file);
    g_autofree char *key = g_strjoin("\n", PACKAGE_STRING, subject, file_identity, NULL);
    return cache_path(cache, key, CACHE_UNPACKED);
}

/* A memo starts with the checksum of the rest, so a damaged one is as good as none. */
enum { SEAL_SIZE = 64 };

static GVariant *recall(const char *cache, const char *subject, const struct stat *file, const char *type)
{
    if (!cache)
        return NULL;
    g_autofree char *path = memo_path(cache, subject, file);
    g_autoptr(Mapping) memo = mapping_open(path, NULL);
    if (!memo)
        return NULL;
    Bytes body = bytes_slice(memo->bytes, SEAL_SIZE, memo->bytes.size);
    g_autofree char *seal = g_compute_checksum_for_data(G_CHECKSUM_SHA256, body.data, body.size);
    if (!bytes_match(memo->bytes, 0, seal))
        return NULL;
    cache_touch(path);
    g_autoptr(GBytes) bytes = g_bytes_new(body.data, body.size);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, false));
}

static void keep(const char *cache, const char *subject, const struct stat *file, GVariant *floating)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(floating);
    if (!cache)
        return;
    g_autofree char *path = memo_path(cache, subject, file);
    g_autofree char *seal =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, g_variant_get_data(value), g_variant_get_size(value));
    g_autoptr(GString) memo = g_string_new(seal);
    g_string_append_len(memo, g_variant_get_data(value), (gssize)g_variant_get_size(value));
    draft_save(path, memo->str, memo->len, NULL);
}

GPtrArray *memo_recall_items(const char *cache, const struct stat *file)
{
    g_autoptr(GVariant) memo = recall(cache, "items", file, "a" ITEM_TYPE);
    if (!memo)
        return NULL;
    g_autoptr(GPtrArray) items = item_array_new();
    for (size_t i = 0; i < g_variant_n_children(memo); i++) {
        guint32 kind;
        gboolean cut_short;
        const char *member, *name, *written, *note;
        g_variant_get_child(memo, i, "(ub^&ay&s&s&s)", &kind, &cut_short, &member, &name, &written, &note);
        Item *item = item_new(kind, member);
        g_ptr_array_add(items, item);
        item->path = g_strconcat(cache, "/", name, NULL);
        struct stat status;
        g_autofree char *found = stat(item->path, &status) == 0 ? identity(&status) : NULL;
        if (!found || !g_str_equal(found, written))
            return NULL;
        item->bytes = (uint64_t)status.st_size;
        item->cut_short = cut_short;
        item->note = *note ? g_strdup(note) : NULL;
        cache_touch(item->path);
    }
    return g_steal_pointer(&items);
}

void memo_keep_items(const char *cache, const struct stat *file, const GPtrArray *items)
{
    g_auto(GVariantBuilder) memo = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ITEM_TYPE));
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        struct stat status;
        if (item->descriptor >= 0 || stat(item->path, &status) != 0)
            return;
        g_autofree char *name = g_path_get_basename(item->path);
        g_autofree char *written = identity(&status);
        g_variant_builder_add(&memo, "(ub^aysss)", item->kind, item->cut_short, item->member, name, written,
                              item->note ? item->note : "");
    }
    keep(cache, "items", file, g_variant_builder_end(&memo));
}

DumpChecksums memo_checksums(const char *cache, const char *path)
{
    DumpChecksums checksums = {0};
    g_autoptr(Mapping) dump = formats_map(path, NULL);
    if (!dump)
        return checksums;
    g_autoptr(GVariant) memo = recall(cache, "checksums", &dump->status, "(ss)");
    if (!memo) {
        checksums = leak_list_checksums(dump->bytes);
        keep(cache, "checksums", &dump->status, g_variant_new("(ss)", checksums.whole, checksums.body));
        return checksums;
    }
    const char *whole, *body;
    g_variant_get(memo, "(&s&s)", &whole, &body);
    g_strlcpy(checksums.whole, whole, sizeof checksums.whole);
    g_strlcpy(checksums.body, body, sizeof checksums.body);
    return checksums;
}
