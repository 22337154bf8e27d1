/* Memory for arrays as long as the heap: zeroed, on huge pages, costing nothing until touched. Running out of
 * it ends the program through fatal(), so check a count from a file against the file's size first. */
#ifndef HEAPTUI_BASE_PAGES_H
#define HEAPTUI_BASE_PAGES_H

#include <glib.h>
#include <string.h>

/* A block of this many bytes or more is a mapping of its own, and starts on a page. */
enum { PAGES_MAPPED_FROM = 96 << 10 };

/* Never NULL. */
void *pages_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
#define pages_new(type, count) ((type *)pages_alloc(count, sizeof(type)))

/* For a block that is read before it is written, all over. Left to that, each page would fault twice, and the
 * second fault would interrupt every thread. */
static inline void *pages_alloc_dense(size_t count, size_t item_size)
{
    return memset(pages_alloc(count, item_size), 0, count * item_size);
}
#define pages_new_dense(type, count) ((type *)pages_alloc_dense(count, sizeof(type)))

/* For what is made while browsing. A large block lies in a nameless file in the folder, if that is not NULL
 * and has room, so that the kernel can reclaim it. It cannot be resized. */
void *pages_alloc_in(const char *folder, size_t count, size_t item_size) __attribute__((returns_nonnull));
#define pages_new_in(folder, type, count) ((type *)pages_alloc_in(folder, count, sizeof(type)))

/* Keeps the contents; what is added is zero. The block may move. NULL allocates. */
void *pages_resize(void *pages, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Gives back the memory of a mapped block past `size` bytes, a multiple of the page size. */
void pages_trim(void *pages, size_t size);

void pages_free(void *pages);
size_t pages_page_size(void);

/* For a function that only prefetches. Left as a call, gcc finds that it does nothing, and drops it. */
#define PREFETCHER static inline __attribute__((always_inline))

static inline void pages_free_at(void *variable)
{
    pages_free(*(void **)variable);
}

/* Frees the variable's pages when it goes out of scope. */
#define auto_pages __attribute__((cleanup(pages_free_at)))

#endif
