/* Takes the place of base/pages.c and of the mapping of files. AddressSanitizer sees neither an overrun nor a
 * leak of mapped memory, so here every block comes from malloc and has just the size that was asked for. */
#include "base/mapping.h"
#include "base/pages.h"
#include "fuzz/wrap.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* No small input has a reason to ask for more. */
enum { LARGEST_BLOCK = 256 << 20 };

/* A block's size stands before it. */
enum { PREFACE = 16 };

static size_t *preface_of(void *pages)
{
    return (size_t *)(void *)((uint8_t *)pages - PREFACE);
}

size_t pages_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *pages_alloc(size_t count, size_t item_size)
{
    size_t size;
    void *block = NULL;
    if (!g_size_checked_mul(&size, count, item_size) || size > LARGEST_BLOCK ||
        !(block = calloc(1, PREFACE + MAX(size, 1))))
        g_error("a block of %zu items of %zu bytes was asked for", count, item_size);
    *(size_t *)block = size;
    return (uint8_t *)block + PREFACE;
}

void *pages_alloc_in(const char *folder, size_t count, size_t item_size)
{
    (void)folder;
    return pages_alloc(count, item_size);
}

void *pages_resize(void *pages, size_t count, size_t item_size)
{
    void *resized = pages_alloc(count, item_size);
    if (pages)
        memcpy(resized, pages, MIN(*preface_of(pages), *preface_of(resized)));
    pages_free(pages);
    return resized;
}

void pages_trim(void *pages, size_t size)
{
    (void)pages, (void)size;
}

void pages_free(void *pages)
{
    if (pages)
        free(preface_of(pages));
}

WRAP(void, mapping_free, Mapping *mapping)
{
    if (!mapping)
        return;
    pages_free((void *)mapping->bytes.data);
    mapping->bytes.size = 0; /* so that nothing is unmapped */
    REAL(mapping_free)(mapping);
}

static Mapping *copied(Mapping *mapping)
{
    if (!mapping)
        return NULL;
    Bytes mapped = mapping->bytes;
    mapping->bytes.data = memcpy(pages_alloc(mapped.size, 1), mapped.data, mapped.size);
    if (mapped.size)
        munmap((void *)mapped.data, mapped.size);
    return mapping;
}

WRAP(Mapping *, mapping_open, const char *path, GError **error)
{
    return copied(REAL(mapping_open)(path, error));
}

WRAP(Mapping *, mapping_open_start, const char *path, size_t most, GError **error)
{
    return copied(REAL(mapping_open_start)(path, most, error));
}

/* Dropping the pages of a copy would fill it, and its neighbours, with zeros. */
WRAP(int, madvise, void *start, size_t length, int advice)
{
    (void)start, (void)length, (void)advice;
    return 0;
}
