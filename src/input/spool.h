/* Writes one unpacked file, on a second thread while the next part is unpacked. In the cache it is named
 * after its content, so the same dump is the same file, with the same index, wherever it came from. */
#ifndef HEAPTUI_INPUT_SPOOL_H
#define HEAPTUI_INPUT_SPOOL_H

#include "input/item.h"

typedef struct Spool Spool;

/* With no cache folder, or one that cannot be written, the file is a temporary one without a name. */
Spool *spool_new(const char *cache, GError **error);

bool spool_write(Spool *spool, Bytes bytes, GError **error);

/* Sets the item's path and size. */
bool spool_finish(Spool *spool, Item *item, GError **error);

/* Removes the file unless it was finished. */
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

#endif
