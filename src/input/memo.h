/* What is slow to learn about a file, remembered in the cache until the file changes. With no cache folder
 * nothing is remembered. */
#ifndef HEAPTUI_INPUT_MEMO_H
#define HEAPTUI_INPUT_MEMO_H

#include "input/item.h"

#include <sys/stat.h>

/* The items that a file was unpacked into, if all of them are still as they were written; else NULL. */
GPtrArray *memo_recall_items(const char *cache, const struct stat *file);
void memo_keep_items(const char *cache, const struct stat *file, const GPtrArray *items);

/* Computed if they are not remembered. Those of an unreadable file match no list. */
DumpChecksums memo_checksums(const char *cache, const char *path);

#endif
