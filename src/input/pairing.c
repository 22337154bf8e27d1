#include "input/pairing.h"

#include "input/memo.h"
#include "input/naming.h"

/* An empty array is a leak list, but so many other files are one too that only its name can vouch for it. */
enum { SHORTEST_LIST_WITH_ENTRY = sizeof "[{\"hash\":0,\"name\":\"\"}]" - 1 };

static bool is_usable_list(const Item *item)
{
    return item_is_list(item) && !item->cut_short &&
           (item->bytes >= SHORTEST_LIST_WITH_ENTRY ||
            naming_suggests_list(*item->member ? item->member : item->file));
}

/* The whole lists that no dump has; the array does not own them. */
static GPtrArray *spare_lists(const GPtrArray *items)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < items->len; i++)
        g_hash_table_add(taken, ((Item *)items->pdata[i])->list);
    GPtrArray *lists = g_ptr_array_new();
    for (size_t i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];
        if (is_usable_list(item) && !g_hash_table_contains(taken, item))
            g_ptr_array_add(lists, item);
    }
    return lists;
}

/* An archive that holds nothing else lends its name, as a compressed file does. */
static char *pairing_name(const Item *item)
{
    return item->alone ? g_strdup(item->file) : item_title(item);
}

static GPtrArray *pairing_names(const GPtrArray *items)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < items->len; i++)
        g_ptr_array_add(names, pairing_name(items->pdata[i]));
    return names;
}

void pair_by_name(GPtrArray *items, const GPtrArray *others)
{
    g_autoptr(GPtrArray) lists = spare_lists(items);
    g_autoptr(GPtrArray) list_names = pairing_names(lists), names = pairing_names(items);
    g_autoptr(GHashTable) by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < lists->len; i++) {
        g_autofree char *stem = naming_stem(list_names->pdata[i]);
        if (!g_hash_table_contains(by_stem, stem))
            g_hash_table_insert(by_stem, g_steal_pointer(&stem), lists->pdata[i]);
    }
    for (size_t i = 0; lists->len && others && i < others->len; i++)
        g_ptr_array_add(names, g_strdup(others->pdata[i]));

    for (size_t i = 0; i < items->len; i++) {
        Item *dump = items->pdata[i];
        if (!item_lacks_list(dump))
            continue;
        g_autofree char *stem = naming_stem(names->pdata[i]);
        Item *list = g_hash_table_lookup(by_stem, stem);
        for (size_t at = 0; !list && at < lists->len; at++)
            if (naming_hidumper_pair(names->pdata[i], list_names->pdata[at], names))
                list = lists->pdata[at];
        dump->list = list ? item_ref(list) : NULL;
    }
}

void pair_by_checksum(GPtrArray *items, const char *cache, Task *task)
{
    g_autoptr(GPtrArray) lists = spare_lists(items);
    g_autoptr(GHashTable) by_checksum = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < lists->len; i++) {
        g_autofree char *checksum = leak_list_peek_checksum(((Item *)lists->pdata[i])->path);
        if (checksum && *checksum)
            g_hash_table_insert(by_checksum, g_ascii_strdown(checksum, -1), lists->pdata[i]);
    }
    for (size_t i = 0; g_hash_table_size(by_checksum) && i < items->len && !task_cancelled(task); i++) {
        Item *dump = items->pdata[i];
        if (!item_lacks_list(dump))
            continue;
        task_begin(task, "Matching leak lists", 0);
        DumpChecksums checksums = memo_checksums(cache, dump->path);
        Item *list = g_hash_table_lookup(by_checksum, checksums.whole);
        list = list ? list : g_hash_table_lookup(by_checksum, checksums.body);
        dump->list = list ? item_ref(list) : NULL;
    }
}

static void add_static_halves(GHashTable *by_stem, const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++)
        if (strcasestr(names->pdata[i], "static_jsheap-"))
            g_hash_table_insert(by_stem, naming_stem(names->pdata[i]), names->pdata[i]);
}

void pair_hybrid_halves(GPtrArray *items, const GPtrArray *others)
{
    g_autoptr(GPtrArray) names = pairing_names(items);
    g_autoptr(GHashTable) halves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_static_halves(halves, names);
    if (others)
        add_static_halves(halves, others);
    for (size_t i = 0; i < items->len; i++) {
        Item *dump = items->pdata[i];
        g_autofree char *stem = naming_static_half(names->pdata[i]);
        const char *half = stem ? g_hash_table_lookup(halves, stem) : NULL;
        if (half && !dump->note)
            dump->note = g_strdup_printf(
                "This is the dynamic half of a hybrid pair; the static objects are in %s.", half);
    }
}

static bool may_belong(const Item *dump, const Item *list)
{
    g_autofree char *checksum = leak_list_peek_checksum(list->path);
    g_autofree char *dump_title = item_title(dump), *list_title = item_title(list);
    return !checksum && !(naming_from_hidumper(dump_title) && naming_from_hidumper(list_title));
}

void pair_collection(GPtrArray *items, const char *cache, Task *task)
{
    pair_hybrid_halves(items, NULL);
    pair_by_name(items, NULL);
    pair_by_checksum(items, cache, task);
    g_autoptr(GPtrArray) lists = spare_lists(items);
    for (size_t i = 0; lists->len && i < items->len; i++) {
        Item *dump = items->pdata[i], *list = lists->pdata[0];
        if (!item_lacks_list(dump))
            continue;
        g_autofree char *title = item_title(list);
        if (items->len == 2 && may_belong(dump, list))
            dump->list = item_ref(list);
        else if (!dump->note)
            dump->note =
                g_strdup_printf("The leak list %s was not used: neither its name nor its snapshot_hash "
                                "ties it to this dump. To use it, give it with --leak-list.",
                                title);
    }
}
