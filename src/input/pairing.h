/* Gives dumps their leak lists. */
#ifndef HEAPTUI_INPUT_PAIRING_H
#define HEAPTUI_INPUT_PAIRING_H

#include "base/task.h"
#include "input/item.h"

/* The next three set `list` on those dumps among the items that have none yet, from the lists among them. */

/* By equal base names, or by hidumper's. `others` names further files that may have a better claim; or NULL.
 */
void pair_by_name(GPtrArray *items, const GPtrArray *others);

/* By snapshot_hash, from the lists that no dump has yet. Reads a dump only if there is such a list. */
void pair_by_checksum(GPtrArray *items, const char *cache, Task *task);

/* For items that someone put together: by name, by checksum, and then a sole dump takes a sole list that
 * nothing speaks against. A dump that is left without a list gets a note if a list is left over too. */
void pair_collection(GPtrArray *items, const char *cache, Task *task);

/* Gives a note to each dump whose static half is among the items or the `others`. Only their names tell. */
void pair_hybrid_halves(GPtrArray *items, const GPtrArray *others);

#endif
