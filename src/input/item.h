/* A dump or a leak list, as a plain file. Items are shared by reference. */
#ifndef HEAPTUI_INPUT_ITEM_H
#define HEAPTUI_INPUT_ITEM_H

#include "input/leak_list.h"

typedef enum {
    ITEM_OTHER,
    ITEM_LIST,
    ITEM_DUMP,
    ITEM_ARK_DUMP, /* one that a leak list can name objects in */
} ItemKind;

typedef struct Item {
    ItemKind kind;
    char *file;   /* the name of the file that it is or lies in, from the operand's folder */
    char *member; /* its name in that file, if that is an archive; else "" */
    char *path;
    int descriptor; /* what `path` stands for, if the file has no name; else -1 */
    uint64_t bytes;
    bool cut_short;
    bool alone;        /* the only item of its file */
    struct Item *list; /* of a dump, once it is paired */
    char *note;
} Item;

/* By content. `start` is the whole file, or at least its first ITEM_START_SIZE bytes. */
ItemKind item_recognise(Bytes start);
enum { ITEM_START_SIZE = 64 << 10 };

Item *item_new(ItemKind kind, const char *member);
Item *item_ref(Item *item);
void item_unref(Item *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Item, item_unref)

bool item_is_list(const Item *item);
bool item_is_dump(const Item *item);

/* Whether it is a dump that could have a leak list, and has none. */
bool item_lacks_list(const Item *item);

/* An array that owns its items. */
GPtrArray *item_array_new(void);

/* Gives a copy of the note, which may be NULL, to each item that has none. */
void items_note(GPtrArray *items, const char *note);

/* Gives the item a file that has no name, and closes the descriptor with it. */
void item_hold(Item *item, int descriptor);

/* FILE/MEMBER, or whichever of the two it has. */
char *item_title(const Item *item);

#endif
