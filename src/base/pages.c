#include "base/pages.h"

#include "base/fatal.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Fills the page before each block. */
typedef struct {
    size_t length; /* of the mapping, this page included */
} Preface;

size_t pages_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t mapping_length(size_t count, size_t item_size)
{
    size_t page = pages_page_size(), size;
    if (!g_size_checked_mul(&size, count, item_size) || size > SIZE_MAX / 2)
        fatal("out of memory");
    return (size + 2 * page) / page * page;
}

static void *adopt(void *mapping, size_t length)
{
    if (mapping == MAP_FAILED)
        fatal("out of memory");
    *(Preface *)mapping = (Preface){length};
    /* After the preface is written, so that a block which stays empty never takes a huge page. */
    if (length >= 2 * HUGE_PAGE)
        madvise(mapping, length, MADV_HUGEPAGE);
    return (uint8_t *)mapping + pages_page_size();
}

static Preface *preface_of(void *pages)
{
    return (Preface *)(void *)((uint8_t *)pages - pages_page_size());
}

void *pages_alloc(size_t count, size_t item_size)
{
    size_t length = mapping_length(count, item_size);
    return adopt(
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
        length);
}

void *pages_resize(void *pages, size_t count, size_t item_size)
{
    if (!pages)
        return pages_alloc(count, item_size);
    Preface *preface = preface_of(pages);
    size_t length = mapping_length(count, item_size);
    return adopt(mremap(preface, preface->length, length, MREMAP_MAYMOVE), length);
}

void pages_free(void *pages)
{
    if (pages)
        munmap(preface_of(pages), preface_of(pages)->length);
}
