/* JSLeakWatcher's list of objects that should have been collected. */
#ifndef HEAPTUI_INPUT_LEAK_LIST_H
#define HEAPTUI_INPUT_LEAK_LIST_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct {
    uint32_t hash;
    char *name, *message; /* never NULL */
} ListedLeak;

typedef struct {
    ListedLeak *entries;
    size_t count;
    char *dump_checksum; /* NULL if the list gives none */
} LeakList;

/* Whether a file is a leak list, by its content. */
bool leak_list_recognise(const char *path);

/* Likewise, by its first 64 KiB or more. */
bool leak_list_recognise_start(Bytes start);

/* Errors leave out the path. */
LeakList *leak_list_read(const char *path, GError **error);
void leak_list_free(LeakList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeakList, leak_list_free)

/* False only if the list gives a checksum and it is not this dump's. */
bool leak_list_checksum_fits(const LeakList *list, Bytes dump);

/* The checksum that a list gives, without parsing its entries. "" if it says that no dump was taken, and NULL
 * if it does not say. */
char *leak_list_peek_checksum(const char *path);

/* The checksums that a list may give for a dump: of the whole file, and of a rawheap without its trailer. */
typedef struct {
    char whole[65], body[65];
} DumpChecksums;

DumpChecksums leak_list_checksums(Bytes dump);
bool leak_list_checksums_match(const DumpChecksums *checksums, const char *checksum);

#endif
