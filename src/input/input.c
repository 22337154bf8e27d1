#include "input/input.h"

#include "base/folder.h"
#include "base/text.h"
#include "input/beside.h"
#include "input/pairing.h"

/* An Input, and what keeps its files open. */
typedef struct {
    Input input;
    Item *item;
} HeldInput;

static bool search_file(Search *search, const char *operand, GError **error)
{
    g_autofree char *name = g_path_get_basename(operand);
    bool piped = g_str_equal(operand, "-");
    if (!(piped ? search_add_standard_input(search, error) : search_add_file(search, operand, name, error)))
        return false;
    pair_collection(search->items, search->cache, search->task);
    bool has_folder = !piped && g_file_test(operand, G_FILE_TEST_IS_REGULAR);
    if (search_count(search, item_is_dump)) {
        if (has_folder && search_count(search, item_lacks_list))
            beside_find_lists(search, operand);
        return true;
    }
    if (search->items->len > 1)
        return failure(error, "holds leak lists, but no heap dump");
    if (((Item *)search->items->pdata[0])->cut_short)
        return failure(error, "was cut short in a leak list, before any heap dump");
    return has_folder ? beside_find_dump(search, operand, error)
                      : failure(error, "is a leak list; give its heap dump too");
}

static bool search_folder(Search *search, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = folder_files(folder, FOLDER_DEPTH, search->task, error);
    if (!names)
        return false;
    g_autofree char *trouble = NULL;
    size_t troubles = 0;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GError) cause = NULL;
        search->unrelated = false;
        if (!search_add_file(search, path, name, &cause) && !search->unrelated && troubles++ == 0)
            trouble = g_strdup_printf("%s: %s", name, cause->message);
        if (!task_check(search->task, error))
            return false;
    }
    if (!search_count(search, item_is_dump))
        return trouble      ? failure(error, "holds no heap dump that can be read; %s", trouble)
               : names->len ? failure(error, "holds no heap dump of any known format")
                            : failure(error, "is an empty folder");
    pair_collection(search->items, search->cache, search->task);
    g_autofree char *note = trouble ? g_strdup_printf("%zu file%s of the folder could not be read. %s.",
                                                      troubles, plural(troubles), trouble)
                                    : NULL;
    items_note(search->items, note);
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
        if (!item_is_dump(item))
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
