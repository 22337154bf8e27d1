#include "input/item.h"

#include "formats/formats.h"

#include <unistd.h>

ItemKind item_recognise(Bytes start)
{
    const Reader *reader = formats_recognise(start);
    if (reader)
        return reader->hash ? ITEM_ARK_DUMP : ITEM_DUMP;
    return leak_list_recognise_start(start) ? ITEM_LIST : ITEM_OTHER;
}

Item *item_new(ItemKind kind, const char *member)
{
    Item *item = g_atomic_rc_box_new(Item);
    *item = (Item){.kind = kind, .member = g_strdup(member), .descriptor = -1};
    return item;
}

Item *item_ref(Item *item)
{
    return g_atomic_rc_box_acquire(item);
}

static void clear(void *box)
{
    Item *item = box;
    if (item->descriptor >= 0)
        close(item->descriptor);
    if (item->list)
        item_unref(item->list);
    g_free(item->file);
    g_free(item->member);
    g_free(item->path);
    g_free(item->note);
}

void item_unref(Item *item)
{
    g_atomic_rc_box_release_full(item, clear);
}

bool item_is_list(const Item *item)
{
    return item->kind == ITEM_LIST;
}

bool item_is_dump(const Item *item)
{
    return !item_is_list(item);
}

bool item_lacks_list(const Item *item)
{
    return item->kind == ITEM_ARK_DUMP && !item->list;
}

GPtrArray *item_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)item_unref);
}

void items_note(GPtrArray *items, const char *note)
{
    for (size_t i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];
        if (!item->note)
            item->note = g_strdup(note);
    }
}

void item_hold(Item *item, int descriptor)
{
    item->descriptor = descriptor;
    item->path = g_strdup_printf("/dev/fd/%d", descriptor);
}

char *item_title(const Item *item)
{
    return g_strconcat(item->file, *item->file && *item->member ? "/" : "", item->member, NULL);
}
