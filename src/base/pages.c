#include "base/pages.h"

#include "base/fatal.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Fills the page before each block. */
typedef struct {
    size_t lead;   /* from the start of the mapping to the block */
    size_t length; /* of the mapping */
} Preface;

size_t pages_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* The kernel aligns a mapping of whole huge pages, so a large block has no ends on small ones. */
static size_t unit_for(size_t size)
{
    return size >= HUGE_PAGE / 2 ? HUGE_PAGE : pages_page_size();
}

static size_t block_size(size_t count, size_t item_size)
{
    size_t size;
    if (!g_size_checked_mul(&size, count, item_size) || size > SIZE_MAX / 2)
        fatal("out of memory");
    return (size / unit_for(size) + 1) * unit_for(size);
}

static Preface *preface_of(void *pages)
{
    return (Preface *)(void *)((uint8_t *)pages - pages_page_size());
}

static void *adopt(void *mapping, size_t lead, size_t size)
{
    if (mapping == MAP_FAILED)
        fatal("out of memory");
    void *pages = (uint8_t *)mapping + lead;
    *preface_of(pages) = (Preface){lead, lead + size};
    /* After the preface is written, so that a block which stays empty never takes a huge page. */
    if (size >= HUGE_PAGE)
        madvise(mapping, lead + size, MADV_HUGEPAGE);
    return pages;
}

void *pages_alloc(size_t count, size_t item_size)
{
    size_t size = block_size(count, item_size), lead = unit_for(size);
    return adopt(
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
        lead, size);
}

void *pages_resize(void *pages, size_t count, size_t item_size)
{
    if (!pages)
        return pages_alloc(count, item_size);
    Preface old = *preface_of(pages);
    size_t size = block_size(count, item_size);
    return adopt(mremap((uint8_t *)pages - old.lead, old.length, old.lead + size, MREMAP_MAYMOVE), old.lead,
                 size);
}

void pages_trim(void *pages, size_t size)
{
    madvise((uint8_t *)pages + size, preface_of(pages)->length - preface_of(pages)->lead - size,
            MADV_DONTNEED);
}

void pages_free(void *pages)
{
    if (pages)
        munmap((uint8_t *)pages - preface_of(pages)->lead, preface_of(pages)->length);
}
