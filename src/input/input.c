#include "input/input.h"

#include "base/folder.h"
#include "base/mapping.h"
#include "input/memo.h"
#include "input/names.h"
#include "input/pairing.h"
#include "input/unpack.h"

#include <fcntl.h>
#include <unistd.h>

/* In a folder of up to this many files, a list beside a dump is found whatever its name. */
enum { FEW_FILES = 100 };

typedef struct {
    const char *cache;
    Task *task;
    const char *folder; /* where the items' files are named from */
    GPtrArray *items;
} Search;

/* An Input, and what keeps its files open. */
typedef struct {
    Input input;
    Item *item;
} HeldInput;

static void add_items(Search *search, const GPtrArray *items, const char *file)
{
    for (size_t i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];
        item->file = g_strdup(file);
        item->alone = items->len == 1;
        g_ptr_array_add(search->items, item_ref(item));
    }
}

/* The file as an item, if it is a dump or a list as it stands. */
static Item *plain_item(const char *path)
{
    g_autoptr(Mapping) file = mapping_open(path, NULL);
    ItemKind kind = file ? item_recognise(file->bytes) : ITEM_OTHER;
    if (kind == ITEM_OTHER)
        return NULL;
    Item *item = item_new(kind, "");
    item->path = g_strdup(path);
    item->bytes = file->bytes.size;
    return item;
}

static bool failure_to_find(const Unpacking *unpacking, const char *name, GError **error)
{
    if (unpacking->empty)
        return failure(error, "is empty");
    if (unpacking->cut_short)
        return failure(error, "was cut short before any heap dump in it begins");
    /* Nothing is published about their content, so only the name tells. */
    if (strcasestr(name, "jsvm") || strcasestr(name, "arkweb"))
        return failure(error,
                       "is not a heap dump of any known format; by its name it is a binary dump of JSVM or "
                       "ArkWeb, not of ArkTS. A .heapsnapshot of those engines can be read");
    return failure(error, unpacking->packed ? "holds no heap dump of any known format"
                                            : "is not a heap dump of any known format");
}

/* The items of a pipe, or of a file that is no item as it stands. At least one, or NULL. */
static GPtrArray *packed_items(const Search *search, int descriptor, const char *name, GError **error)
{
    struct stat status;
    bool lasting =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0;
    g_autoptr(GPtrArray) items = lasting ? memo_recall_items(search->cache, &status) : NULL;
    if (items)
        return g_steal_pointer(&items);
    items = item_array_new();
    Unpacking unpacking = {search->cache, UNPACK_MOST_BYTES, search->task, items};
    if (!unpack(descriptor, &unpacking, error) || (!items->len && !failure_to_find(&unpacking, name, error)))
        return NULL;
    for (size_t i = 0; unpacking.cut_short && i < items->len; i++) {
        Item *item = items->pdata[i];
        if (!item->cut_short)
            item->note = g_strdup(
                "The archive was cut short after this dump, so a leak list or more dumps may be missing.");
    }
    if (lasting)
        memo_keep_items(search->cache, &status, items);
    return g_steal_pointer(&items);
}

static bool add_plain(Search *search, const char *path, const char *name)
{
    Item *item = plain_item(path);
    if (!item)
        return false;
    item->file = g_strdup(name);
    g_ptr_array_add(search->items, item);
    return true;
}

static bool add_packed(Search *search, int descriptor, const char *name, GError **error)
{
    g_autoptr(GPtrArray) items = packed_items(search, descriptor, name, error);
    if (items)
        add_items(search, items, name);
    return items != NULL;
}

static bool add_file(Search *search, const char *path, const char *name, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && add_plain(search, path, name))
        return true;
    /* Without O_NONBLOCK, the wait for a pipe's writer could not be cancelled. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return failure(error, "%s", g_strerror(errno));
    bool added =
        isatty(descriptor) ? failure(error, "is a terminal") : add_packed(search, descriptor, name, error);
    close(descriptor);
    return added;
}

static bool add_standard_input(Search *search, GError **error)
{
    static const char name[] = "standard input";
    if (isatty(STDIN_FILENO))
        return failure(error, "is a terminal; pipe a dump into it, or name a file");
    int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    if (descriptor < 0)
        return failure(error, "%s", g_strerror(errno));
    g_autoptr(Item) held = item_new(ITEM_OTHER, "");
    item_hold(held, descriptor);
    if (lseek(descriptor, 0, SEEK_CUR) != 0 || !add_plain(search, held->path, name))
        return add_packed(search, descriptor, name, error);
    ((Item *)search->items->pdata[0])->descriptor = descriptor;
    held->descriptor = -1;
    return true;
}

/* A file of the search's folder. Failing to read it is no error. */
static void add_neighbour(Search *search, const char *name, bool unpacking)
{
    g_autofree char *path = g_build_filename(search->folder, name, NULL);
    if (unpacking)
        add_file(search, path, name, NULL);
    else
        add_plain(search, path, name);
}

static size_t count_items(const Search *search, bool (*test)(const Item *))
{
    size_t count = 0;
    for (size_t i = 0; i < search->items->len; i++)
        count += test(search->items->pdata[i]);
    return count;
}

static bool is_dump(const Item *item)
{
    return item->kind != ITEM_LIST;
}

static bool is_paired(const Item *item)
{
    return item->list != NULL;
}

static bool lacks_list(const Item *item)
{
    return item->kind == ITEM_ARK_DUMP && !item->list;
}

/* Drops the dumps that came after the first `count` items: they were looked at, but nobody asked for them. */
static void drop_later_dumps(Search *search, size_t count)
{
    for (size_t i = search->items->len; i-- > count;)
        if (is_dump(search->items->pdata[i]))
            g_ptr_array_remove_index(search->items, (guint)i);
}

/* Whether by its name a file may be the partner of one of the operand's items. */
static bool named_alike(const Search *search, size_t count, const char *name, const GPtrArray *names)
{
    g_autofree char *stem = names_stem(name);
    for (size_t i = 0; i < count * 2; i++) {
        const Item *item = search->items->pdata[i / 2];
        g_autofree char *own = g_path_get_basename(i % 2 ? item->member : item->file);
        g_autofree char *own_stem = names_stem(own);
        if (g_str_equal(stem, own_stem) || names_hidumper_pair(own, name, names) ||
            names_hidumper_pair(name, own, names))
            return true;
    }
    return false;
}

/* The stems of the files that are not named as lists: a list with one of them has its dump already. */
static GHashTable *dump_stems(const GPtrArray *names)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < names->len; i++)
        if (!names_suggest_list(names->pdata[i]))
            g_hash_table_add(stems, names_stem(names->pdata[i]));
    return stems;
}

static void find_lists_beside(Search *search, const GPtrArray *names)
{
    size_t own = search->items->len;
    for (size_t i = 0; i < names->len; i++)
        if (named_alike(search, own, names->pdata[i], names))
            add_neighbour(search, names->pdata[i], names_suggest_list(names->pdata[i]));
    drop_later_dumps(search, own);
    pair_by_name(search->items, names);
    if (!count_items(search, lacks_list))
        return;
    g_autoptr(GHashTable) taken = dump_stems(names);
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *stem = names_stem(name);
        if (names_suggest_list(name) ? !g_hash_table_contains(taken, stem) : names->len <= FEW_FILES)
            add_neighbour(search, name, false);
    }
    drop_later_dumps(search, own);
    pair_by_checksum(search->items, search->cache, search->task);
}

/* Of the dumps that have the list by name, such as a rawheap and its translation, keeps the one that the
 * checksum vouches for, or else the first. */
static void keep_best_dump(Search *search, const char *checksum)
{
    g_autoptr(Item) best = NULL;
    bool several = count_items(search, is_paired) > 1;
    for (size_t i = search->items->len; i-- > 0;) {
        Item *dump = search->items->pdata[i];
        if (!is_paired(dump) || dump->list != search->items->pdata[0])
            continue;
        g_clear_pointer(&best, item_unref);
        best = item_ref(dump);
        DumpChecksums checksums =
            several && checksum ? memo_checksums(search->cache, dump->path) : (DumpChecksums){0};
        if (*checksums.whole && leak_list_checksums_match(&checksums, checksum))
            break;
    }
    g_ptr_array_set_size(search->items, 1);
    if (best)
        g_ptr_array_add(search->items, item_ref(best));
}

static bool find_dump_beside(Search *search, const GPtrArray *names, GError **error)
{
    const Item *list = search->items->pdata[0];
    if (search->items->len > 1 || !search->folder)
        return failure(error, search->items->len > 1 ? "holds leak lists, but no heap dump"
                                                     : "is a leak list; give its heap dump too");
    if (list->cut_short)
        return failure(error, "is a leak list that was cut short");
    g_autofree char *checksum = leak_list_peek_checksum(list->path);
    for (size_t i = 0; i < names->len; i++)
        if (!names_suggest_list(names->pdata[i]) && named_alike(search, 1, names->pdata[i], names))
            add_neighbour(search, names->pdata[i], true);
    pair_by_name(search->items, names);
    keep_best_dump(search, checksum);
    /* Plain files first, as the others must be unpacked to be compared. */
    for (size_t i = 0; checksum && *checksum && search->items->len == 1 && i < names->len * 2; i++) {
        if (!task_check(search->task, error))
            return false;
        add_neighbour(search, names->pdata[i % names->len], i >= names->len);
        for (size_t other = search->items->len; other-- > 1;)
            if (!is_dump(search->items->pdata[other]))
                g_ptr_array_remove_index(search->items, (guint)other);
        if (search->items->len > 1)
            pair_by_checksum(search->items, search->cache, search->task);
        keep_best_dump(search, NULL);
    }
    if (search->items->len > 1)
        return true;
    return failure(error, checksum && !*checksum
                              ? "is a leak list that was written without a heap dump; give the dump too"
                              : "is a leak list, but no heap dump in its folder has its name or its "
                                "snapshot_hash; give the dump too");
}

static bool search_file(Search *search, const char *operand, GError **error)
{
    g_autofree char *name = g_path_get_basename(operand), *folder = g_path_get_dirname(operand);
    bool piped = g_str_equal(operand, "-");
    if (!(piped ? add_standard_input(search, error) : add_file(search, operand, name, error)))
        return false;
    pair_collection(search->items, search->cache, search->task);
    bool has_dump = count_items(search, is_dump) > 0;
    if (has_dump && !count_items(search, lacks_list))
        return true;
    search->folder = !piped && g_file_test(operand, G_FILE_TEST_IS_REGULAR) ? folder : NULL;
    g_autoptr(GPtrArray) names = search->folder ? folder_files(folder, 0, search->task, NULL) : NULL;
    names = names ? names : g_ptr_array_new();
    guint own;
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &own))
        g_ptr_array_remove_index(names, own);
    bool found = true;
    if (has_dump)
        find_lists_beside(search, names);
    else
        found = find_dump_beside(search, names, error);
    search->folder = NULL;
    return found;
}

static bool search_folder(Search *search, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = folder_files(folder, FOLDER_DEPTH, search->task, error);
    if (!names)
        return false;
    g_autofree char *trouble = NULL;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GError) cause = NULL;
        if (!task_check(search->task, error))
            return false;
        if (!add_file(search, path, name, &cause) && !trouble && !g_str_has_prefix(cause->message, "is ") &&
            !g_str_has_prefix(cause->message, "holds no"))
            trouble = g_strdup_printf("%s: %s", name, cause->message);
    }
    if (!count_items(search, is_dump))
        return trouble      ? failure(error, "holds no heap dump that can be read; %s", trouble)
               : names->len ? failure(error, "holds no heap dump of any known format")
                            : failure(error, "is an empty folder");
    pair_collection(search->items, search->cache, search->task);
    for (size_t i = 0; trouble && i < search->items->len; i++) {
        Item *item = search->items->pdata[i];
        item->note =
            item->note ? item->note : g_strdup_printf("A file of this folder was passed over. %s.", trouble);
    }
    return true;
}

static void free_input(void *box)
{
    HeldInput *held = box;
    g_free(held->input.title);
    item_unref(held->item);
    g_free(held);
}

static int compare_titles(const void *left, const void *right)
{
    return strcmp((*(Input *const *)left)->title, (*(Input *const *)right)->title);
}

GPtrArray *input_find(const char *operand, const char *cache, Task *task, GError **error)
{
    g_autoptr(GPtrArray) items = item_array_new();
    Search search = {.cache = cache, .task = task, .items = items};
    bool is_folder = !g_str_equal(operand, "-") && g_file_test(operand, G_FILE_TEST_IS_DIR);
    if (!(is_folder ? search_folder : search_file)(&search, operand, error) || !task_check(task, error))
        return NULL;
    GPtrArray *inputs = g_ptr_array_new_with_free_func(free_input);
    for (size_t i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];
        if (!is_dump(item))
            continue;
        HeldInput *held = g_new(HeldInput, 1);
        *held = (HeldInput){{.title = !is_folder && *item->member ? g_strdup(item->member) : item_title(item),
                             .path = item->path,
                             .leak_list = item->list ? item->list->path : NULL,
                             .bytes = item->bytes,
                             .cut_short = item->cut_short,
                             .note = item->note},
                            item_ref(item)};
        g_ptr_array_add(inputs, held);
    }
    g_ptr_array_sort(inputs, compare_titles);
    return inputs;
}
