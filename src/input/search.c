#include "input/search.h"

#include "base/mapping.h"
#include "input/memo.h"
#include "input/unpack.h"

#include <fcntl.h>
#include <unistd.h>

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
    g_autoptr(Mapping) file = mapping_open_start(path, ITEM_START_SIZE, NULL);
    ItemKind kind = file ? item_recognise(file->bytes) : ITEM_OTHER;
    if (kind == ITEM_OTHER)
        return NULL;
    Item *item = item_new(kind, "");
    item->path = g_strdup(path);
    item->bytes = (uint64_t)file->status.st_size;
    return item;
}

static bool failure_to_find(const Unpacking *unpacking, const char *name, GError **error)
{
    if (unpacking->empty)
        return failure(error, "is empty");
    if (unpacking->cut_short)
        return failure(error, "was cut short before any heap dump in it begins");
    if (unpacking->trouble)
        return failure(error, "holds no heap dump that can be read; %s", unpacking->trouble);
    /* Nothing is published about their content, so only the name tells. */
    if (strcasestr(name, "jsvm") || strcasestr(name, "arkweb"))
        return failure(error,
                       "is not a heap dump of any known format; by its name it is a binary dump of JSVM or "
                       "ArkWeb, not of ArkTS. A .heapsnapshot of those engines can be read");
    return failure(error, unpacking->packed ? "holds no heap dump of any known format"
                                            : "is not a heap dump of any known format");
}

/* The items of a pipe, or of a file that is no item as it stands. At least one, or NULL. */
static GPtrArray *packed_items(Search *search, int descriptor, const char *name, GError **error)
{
    struct stat status;
    bool lasting =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0;
    g_autoptr(GPtrArray) items = lasting ? memo_recall_items(search->cache, &status) : NULL;
    if (items)
        return g_steal_pointer(&items);
    items = item_array_new();
    Unpacking unpacking = {search->cache, UNPACK_MOST_BYTES, search->task, items};
    bool sound = unpack(descriptor, &unpacking, error);
    g_autofree char *trouble = unpacking.trouble;
    if (!sound)
        return NULL;
    if (!items->len) {
        search->unrelated = !unpacking.cut_short && !trouble;
        failure_to_find(&unpacking, name, error);
        return NULL;
    }
    g_autofree char *note =
        trouble ? g_strdup_printf("A member of the archive was passed over. %s.", trouble) : NULL;
    if (unpacking.cut_short && !((Item *)items->pdata[items->len - 1])->cut_short)
        items_note(items, "The archive was cut short, so a leak list or more dumps may be missing.");
    else if (unpacking.cut_short && items->len > 1)
        items_note(items, "The archive was cut short in its last dump or leak list.");
    items_note(items, note);
    if (lasting)
        memo_keep_items(search->cache, &status, items);
    return g_steal_pointer(&items);
}

bool search_add_plain(Search *search, const char *path, const char *name)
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

bool search_add_file(Search *search, const char *path, const char *name, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && search_add_plain(search, path, name))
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

bool search_add_standard_input(Search *search, GError **error)
{
    static const char name[] = "standard input";
    if (isatty(STDIN_FILENO))
        return failure(error, "is a terminal; pipe a dump into it, or name a file");
    int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    if (descriptor < 0)
        return failure(error, "%s", g_strerror(errno));
    g_autoptr(Item) held = item_new(ITEM_OTHER, "");
    item_hold(held, descriptor);
    if (lseek(descriptor, 0, SEEK_CUR) != 0 || !search_add_plain(search, held->path, name))
        return add_packed(search, descriptor, name, error);
    ((Item *)search->items->pdata[0])->descriptor = descriptor;
    held->descriptor = -1;
    return true;
}

size_t search_count(const Search *search, bool (*test)(const Item *))
{
    size_t count = 0;
    for (size_t i = 0; i < search->items->len; i++)
        count += test(search->items->pdata[i]);
    return count;
}

void search_drop(Search *search, size_t first, bool (*test)(const Item *))
{
    for (size_t i = search->items->len; i-- > first;)
        if (test(search->items->pdata[i]))
            g_ptr_array_remove_index(search->items, (guint)i);
}
