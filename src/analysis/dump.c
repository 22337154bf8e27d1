#include "analysis/dump.h"

#include "formats/formats.h"
#include "heap/builder.h"

#include <sys/mman.h>

static void append_file(GString *key, const char *path)
{
    struct stat status = {0};
    if (path)
        stat(path, &status);
    mapping_append_identity(key, &status);
}

/* The program itself is part of the key, so no build ever reads another's index. */
static char *make_key(const Mapping *file, const LoadOptions *options)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%s dump %u\n", PACKAGE_STRING, options->dump);
    append_file(key, "/proc/self/exe");
    mapping_append_identity(key, &file->status);
    append_file(key, options->metadata);
    for (const char *const *path = options->mappings; path && *path; path++)
        append_file(key, *path);
    return g_string_free(key, false);
}

static bool reopen(Dump *dump, const Reader *reader)
{
    dump->store = store_open(dump->cache, dump->key);
    dump->heap = dump->store ? heap_attach(reader, dump->file->bytes, dump->store) : NULL;
    if (dump->heap && graph_attach(&dump->graph, dump->heap, dump->store))
        return true;
    g_clear_pointer(&dump->heap, heap_free);
    g_clear_pointer(&dump->store, store_free);
    return false;
}

static bool build(Dump *dump, const Reader *reader, const LoadOptions *options, const Meanwhile *meanwhile,
                  Task *task, GError **error)
{
    dump->store = store_new(dump->cache, dump->key);
    if (!builder_run(reader, dump->file->bytes, options, dump->store, task, error))
        return false;
    dump->heap = heap_attach(reader, dump->file->bytes, dump->store);
    if (!dump->heap)
        return failure(error, "is corrupt: its parts do not fit together");
    size_t dumps = MAX(dump->heap->dump_count, 1);
    if (options->dump >= dumps)
        return failure(error, "has no dump %u; it holds %zu", options->dump + 1, dumps);
    /* Little of the dump is looked at again, so its pages need not count as ours. */
    madvise((void *)dump->file->bytes.data, dump->file->bytes.size, MADV_DONTNEED);
    return graph_build(&dump->graph, dump->heap, NULL, 0, meanwhile, dump->store, task, error);
}

Dump *dump_open(const char *path, const LoadOptions *options, const char *cache, Task *task, GError **error)
{
    return dump_open_while(path, options, cache, NULL, task, error);
}

Dump *dump_open_while(const char *path, const LoadOptions *options, const char *cache,
                      const Meanwhile *meanwhile, Task *task, GError **error)
{
    g_autoptr(Dump) dump = g_atomic_rc_box_new0(Dump);
    dump->file = formats_map(path, error);
    if (!dump->file)
        return NULL;
    const Reader *reader = formats_recognise(dump->file->bytes);
    if (!reader) {
        error_set(error, dump->file->bytes.size ? "is not a heap dump of any known format" : "is empty");
        return NULL;
    }
    dump->cache = g_strdup(cache);
    dump->key = make_key(dump->file, options);
    return reopen(dump, reader) || build(dump, reader, options, meanwhile, task, error)
               ? g_steal_pointer(&dump)
               : NULL;
}

void dump_settle(Dump *dump)
{
    store_finish(dump->store);
}

Dump *dump_ref(Dump *dump)
{
    return g_atomic_rc_box_acquire(dump);
}

static void clear(void *box)
{
    Dump *dump = box;
    heap_free(dump->heap);
    store_free(dump->store);
    mapping_free(dump->file);
    g_free(dump->cache);
    g_free(dump->key);
}

void dump_unref(Dump *dump)
{
    g_atomic_rc_box_release_full(dump, clear);
}
