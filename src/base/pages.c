#include "base/pages.h"

#include "base/fatal.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, SPILLED_OVER = 4 << 20 };

/* Stands just before each block. */
typedef struct {
    size_t lead; /* from the start of its memory to the block */
    size_t size;
} Preface;

size_t pages_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* The kernel aligns a mapping of whole huge pages, so a large block starts on one. */
static size_t unit_for(size_t size)
{
    return size >= HUGE_PAGE / 2 ? HUGE_PAGE : pages_page_size();
}

static size_t block_size(size_t count, size_t item_size)
{
    size_t size;
    if (!g_size_checked_mul(&size, count, item_size) || size > SIZE_MAX / 2)
        fatal("out of memory");
    return size < PAGES_MAPPED_FROM ? size : (size / unit_for(size) + 1) * unit_for(size);
}

static Preface *preface_of(void *pages)
{
    return (Preface *)pages - 1;
}

static void *adopt(void *memory, size_t lead, size_t size)
{
    if (memory == MAP_FAILED)
        fatal("out of memory");
    void *pages = (uint8_t *)memory + lead;
    *preface_of(pages) = (Preface){lead, size};
    /* After the preface is written, so that a block which stays empty never takes a huge page. */
    if (size >= HUGE_PAGE)
        madvise(memory, lead + size, MADV_HUGEPAGE);
    return pages;
}

void *pages_alloc(size_t count, size_t item_size)
{
    size_t size = block_size(count, item_size), lead = unit_for(size);
    /* Unmapping interrupts every thread, which costs more than a small block's work. */
    if (size < PAGES_MAPPED_FROM)
        return adopt(g_malloc0(sizeof(Preface) + size + 1), sizeof(Preface), size);
    uint8_t *memory =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    /* An end that would leave most of a huge page empty goes on small ones. */
    size_t unused = (size - count * item_size - 1) / pages_page_size() * pages_page_size();
    if (memory != MAP_FAILED && unused > HUGE_PAGE / 2 && munmap(memory + lead + size - unused, unused) == 0)
        size -= unused;
    return adopt(memory, lead, size);
}

void *pages_alloc_in(const char *folder, size_t count, size_t item_size)
{
    size_t size = block_size(count, item_size);
    int file =
        folder && size > SPILLED_OVER ? open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return pages_alloc(count, item_size);
    /* Without room set aside, a full disk would show only as a fault in the middle of the work. */
    void *memory = fallocate(file, 0, 0, (off_t)(HUGE_PAGE + size)) == 0
                       ? mmap(NULL, HUGE_PAGE + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? pages_alloc(count, item_size) : adopt(memory, HUGE_PAGE, size);
}

void *pages_resize(void *pages, size_t count, size_t item_size)
{
    Preface old = pages ? *preface_of(pages) : (Preface){0};
    size_t size = block_size(count, item_size);
    if (MIN(old.size, size) >= PAGES_MAPPED_FROM)
        return adopt(
            mremap((uint8_t *)pages - old.lead, old.lead + old.size, old.lead + size, MREMAP_MAYMOVE),
            old.lead, size);
    void *resized = pages_alloc(count, item_size);
    if (pages)
        memcpy(resized, pages, MIN(old.size, size));
    pages_free(pages);
    return resized;
}

void pages_trim(void *pages, size_t size)
{
    madvise((uint8_t *)pages + size, preface_of(pages)->size - size, MADV_DONTNEED);
}

void pages_free(void *pages)
{
    if (!pages)
        return;
    Preface preface = *preface_of(pages);
    if (preface.size < PAGES_MAPPED_FROM)
        g_free(preface_of(pages));
    else
        munmap((uint8_t *)pages - preface.lead, preface.lead + preface.size);
}
