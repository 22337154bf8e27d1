/* Collects the dumps and leak lists of files, unpacking those that need it. */
#ifndef HEAPTUI_INPUT_SEARCH_H
#define HEAPTUI_INPUT_SEARCH_H

#include "base/task.h"
#include "input/item.h"

typedef struct {
    const char *cache; /* the folder, or NULL */
    Task *task;
    GPtrArray *items;
    bool unrelated; /* set by a failure whose file is sound, but has nothing to do with heaps */
} Search;

/* Adds a file or a pipe under a name. Fails if it holds no item. */
bool search_add_file(Search *search, const char *path, const char *name, GError **error);
bool search_add_standard_input(Search *search, GError **error);

/* Adds a file only if it is an item as it stands, which is quick to tell. */
bool search_add_plain(Search *search, const char *path, const char *name);

size_t search_count(const Search *search, bool (*test)(const Item *));

/* Drops the items from position `first` on that pass the test. */
void search_drop(Search *search, size_t first, bool (*test)(const Item *));

#endif
