#include "input/beside.h"

#include "base/folder.h"
#include "input/memo.h"
#include "input/naming.h"
#include "input/pairing.h"

/* In a folder of up to this many files, a list is found by its checksum whatever its name. */
enum { FEW_FILES = 100 };

typedef struct {
    Search *search;
    char *folder, *own_name, *own_stem;
    GPtrArray *names; /* of the other files */
} Neighbours;

static Neighbours list_neighbours(Search *search, const char *path)
{
    Neighbours all = {search, g_path_get_dirname(path), g_path_get_basename(path)};
    all.own_stem = naming_stem(all.own_name);
    all.names = folder_files(all.folder, 0, search->task, NULL);
    if (!all.names)
        all.names = g_ptr_array_new();
    guint own;
    if (g_ptr_array_find_with_equal_func(all.names, all.own_name, g_str_equal, &own))
        g_ptr_array_remove_index(all.names, own);
    return all;
}

static void clear_neighbours(Neighbours *all)
{
    g_ptr_array_unref(all->names);
    g_free(all->own_stem);
    g_free(all->own_name);
    g_free(all->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Neighbours, clear_neighbours)

/* Adds a file's items, except those that are `unwanted`. Failing to read it is no error. */
static void add(const Neighbours *all, const char *name, bool unpacking, bool (*unwanted)(const Item *))
{
    g_autofree char *path = g_build_filename(all->folder, name, NULL);
    size_t first = all->search->items->len;
    if (unpacking)
        search_add_file(all->search, path, name, NULL);
    else
        search_add_plain(all->search, path, name);
    search_drop(all->search, first, unwanted);
}

static bool named_alike(const Neighbours *all, const char *name)
{
    g_autofree char *stem = naming_stem(name);
    return g_str_equal(stem, all->own_stem) || naming_hidumper_pair(all->own_name, name, all->names) ||
           naming_hidumper_pair(name, all->own_name, all->names);
}

/* The stems of the other files that are not named as lists: a list with one of them has its dump already. */
static GHashTable *taken_stems(const Neighbours *all)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < all->names->len; i++)
        if (!naming_suggests_list(all->names->pdata[i]))
            g_hash_table_add(stems, naming_stem(all->names->pdata[i]));
    return stems;
}

void beside_find_lists(Search *search, const char *path)
{
    g_auto(Neighbours) all = list_neighbours(search, path);
    pair_hybrid_halves(search->items, all.names);
    for (size_t i = 0; i < all.names->len; i++)
        if (named_alike(&all, all.names->pdata[i]))
            add(&all, all.names->pdata[i], naming_suggests_list(all.names->pdata[i]), item_is_dump);
    pair_by_name(search->items, all.names);
    if (!search_count(search, item_lacks_list))
        return;
    g_autoptr(GHashTable) taken = taken_stems(&all);
    for (size_t i = 0; i < all.names->len; i++) {
        const char *name = all.names->pdata[i];
        g_autofree char *stem = naming_stem(name);
        if (naming_suggests_list(name) ? !g_hash_table_contains(taken, stem) : all.names->len <= FEW_FILES)
            add(&all, name, naming_suggests_list(name), item_is_dump);
    }
    pair_by_checksum(search->items, search->cache, search->task);
}

static bool has_no_list(const Item *item)
{
    return !item->list;
}

/* Of several dumps with the list's name, such as a rawheap and its translation, keeps the one that the
 * checksum vouches for, or else the first. */
static void keep_best_dump(Search *search, const char *checksum)
{
    GPtrArray *items = search->items;
    search_drop(search, 1, has_no_list);
    for (size_t i = 2; checksum && i < items->len; i++) {
        DumpChecksums checksums = memo_checksums(search->cache, ((Item *)items->pdata[i])->path);
        if (leak_list_checksums_match(&checksums, checksum)) {
            g_ptr_array_remove_range(items, 1, (guint)i - 1);
            break;
        }
    }
    g_ptr_array_set_size(items, (gint)MIN(items->len, 2));
}

/* Tries file after file, until the search has a dump beside its list. Fails only if cancelled. */
static bool find_by_checksum(const Neighbours *all, bool unpacking, GError **error)
{
    Search *search = all->search;
    for (size_t i = 0; search->items->len == 1 && i < all->names->len; i++) {
        if (!task_check(search->task, error))
            return false;
        add(all, all->names->pdata[i], unpacking, item_is_list);
        if (search->items->len > 1)
            pair_by_checksum(search->items, search->cache, search->task);
        keep_best_dump(search, NULL);
    }
    return true;
}

bool beside_find_dump(Search *search, const char *path, GError **error)
{
    g_auto(Neighbours) all = list_neighbours(search, path);
    const GPtrArray *names = all.names;
    g_autofree char *checksum = leak_list_peek_checksum(((Item *)search->items->pdata[0])->path);
    for (size_t i = 0; i < names->len; i++)
        if (named_alike(&all, names->pdata[i]))
            add(&all, names->pdata[i], true, item_is_list);
    pair_by_name(search->items, names);
    keep_best_dump(search, checksum);
    /* Plain files first, as the others must be unpacked to be compared. */
    if (checksum && *checksum &&
        !(find_by_checksum(&all, false, error) && find_by_checksum(&all, true, error)))
        return false;
    if (search->items->len > 1)
        return true;
    if (checksum && !*checksum)
        return failure(error, "is a leak list that was written without a heap dump");
    return failure(error, "is a leak list, but no heap dump in its folder has its name or its snapshot_hash; "
                          "give the dump too");
}
