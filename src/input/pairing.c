#include "input/pairing.h"

#include "input/memo.h"
#include "input/names.h"

/* An empty array is a leak list, but so many other files are one too that only its name can vouch for it. */
enum { SHORTEST_LIST_WITH_ENTRY = sizeof "[{\"hash\":0,\"name\":\"\"}]" - 1 };

static bool wants_list(const Item *item)
{
    return item->kind == ITEM_ARK_DUMP && !item->list;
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
        if (item->kind == ITEM_LIST && !item->cut_short && !g_hash_table_contains(taken, item))
            g_ptr_array_add(lists, item);
    }
    return lists;
}

/* A member goes by its full title, by its archive's name, and by its own name in its archive's folder. */
static GStrv aliases(const Item *item)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *title = item_title(item);
    g_strv_builder_add(names, title);
    if (*item->file && *item->member) {
        const char *slash = strrchr(item->file, '/');
        g_autofree char *base = g_path_get_basename(item->member);
        g_autofree char *beside =
            g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - item->file) : 0, item->file, base);
        g_strv_builder_add(names, beside);
        if (item->alone)
            g_strv_builder_add(names, item->file);
    }
    return g_strv_builder_end(names);
}

static Item *find_by_name(const char *name, GHashTable *stems, const GPtrArray *lists, const GPtrArray *names)
{
    g_autofree char *stem = names_stem(name);
    Item *list = g_hash_table_lookup(stems, stem);
    for (size_t i = 0; !list && names_from_hidumper(name) && i < lists->len; i++) {
        g_autofree char *title = item_title(lists->pdata[i]);
        list = names_hidumper_pair(name, title, names) ? lists->pdata[i] : NULL;
    }
    return list;
}

void pair_by_name(GPtrArray *items, const GPtrArray *others)
{
    g_autoptr(GPtrArray) lists = spare_lists(items);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < lists->len; i++) {
        g_autofree char *title = item_title(lists->pdata[i]);
        g_autofree char *stem = names_stem(title);
        if (!g_hash_table_contains(stems, stem) || names_suggest_list(title))
            g_hash_table_replace(stems, g_steal_pointer(&stem), lists->pdata[i]);
    }
    for (size_t i = 0; i < items->len; i++)
        g_ptr_array_add(names, item_title(items->pdata[i]));
    for (size_t i = 0; others && i < others->len; i++)
        g_ptr_array_add(names, g_strdup(others->pdata[i]));

    for (size_t i = 0; i < items->len; i++) {
        Item *dump = items->pdata[i];
        g_auto(GStrv) known_as = aliases(dump);
        for (char **name = known_as; *name && wants_list(dump); name++) {
            Item *list = find_by_name(*name, stems, lists, names);
            dump->list = list ? item_ref(list) : NULL;
        }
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
        if (!wants_list(dump))
            continue;
        task_begin(task, "Matching leak lists", 0);
        DumpChecksums checksums = memo_checksums(cache, dump->path);
        Item *list = g_hash_table_lookup(by_checksum, checksums.whole);
        list = list ? list : g_hash_table_lookup(by_checksum, checksums.body);
        dump->list = list ? item_ref(list) : NULL;
    }
}

static bool may_belong(const Item *dump, const Item *list)
{
    g_autofree char *checksum = leak_list_peek_checksum(list->path);
    g_autofree char *dump_title = item_title(dump), *list_title = item_title(list);
    return !checksum && list->bytes >= SHORTEST_LIST_WITH_ENTRY &&
           !(names_from_hidumper(dump_title) && names_from_hidumper(list_title));
}

void pair_collection(GPtrArray *items, const char *cache, Task *task)
{
    pair_by_name(items, NULL);
    pair_by_checksum(items, cache, task);
    g_autoptr(GPtrArray) lists = spare_lists(items);
    for (size_t i = 0; lists->len && i < items->len; i++) {
        Item *dump = items->pdata[i], *list = lists->pdata[0];
        if (!wants_list(dump))
            continue;
        g_autofree char *title = item_title(list);
        if (items->len == 2 && may_belong(dump, list))
            dump->list = item_ref(list);
        else if (!dump->note && list->bytes >= SHORTEST_LIST_WITH_ENTRY)
            dump->note =
                g_strdup_printf("The leak list %s was not used: neither its name nor its snapshot_hash "
                                "ties it to this dump. To use it, give it with --leak-list.",
                                title);
    }
}
