#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

const char *lasting_text(const char *text)
{
    static GStringChunk *texts;
    texts = texts ? texts : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(texts, text);
}

static const char *scratch_folder;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *keep(char *text)
{
    const char *kept = lasting_text(text);
    g_free(text);
    return kept;
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = keep(g_dir_make_tmp("heaptui-test-XXXXXX", NULL));
        atexit(remove_scratch);
    }
    return keep(g_build_filename(scratch_folder, name, NULL));
}

const char *scratch_file(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    assert_true(g_file_set_contents_full(path, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
    return path;
}

const char *corpus_file(const char *name)
{
    const char *corpus = g_getenv("HEAPTUI_CORPUS") ? g_getenv("HEAPTUI_CORPUS") : "../shared/corpus";
    if (!g_file_test(corpus, G_FILE_TEST_IS_DIR))
        skip();
    const char *plain = keep(g_build_filename(corpus, name, NULL));
    if (g_file_test(plain, G_FILE_TEST_EXISTS))
        return plain;
    const char *unpacked = scratch_path(keep(g_strdelimit(g_strdup(name), "/", '_')));
    const char *command[] = {"zstd", "-qdf", keep(g_strconcat(plain, ".zst", NULL)), "-o", unpacked, NULL};
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
    return unpacked;
}

Dump *open_dump_with(const char *path, const LoadOptions *options)
{
    Dump *dump = NULL;
    for (int round = 0; round < 2; round++) {
        g_autoptr(GError) error = NULL;
        g_clear_pointer(&dump, dump_unref);
        dump = dump_open(path, options, scratch_path(""), &(Task){0}, &error);
        if (!dump) {
            fail_msg("%s: %s", path, error->message);
            abort();
        }
        dump_settle(dump);
    }
    return dump;
}

Dump *open_dump(const char *path)
{
    return open_dump_with(path, &(LoadOptions){0});
}

void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Dump) dump = dump_open(path, &(LoadOptions){0}, NULL, &(Task){0}, &error);
    if (dump || !strstr(error->message, cause))
        fail_msg("expected \"%s\", got \"%s\"", cause, dump ? "no error" : error->message);
}

Object object_with_id(const Heap *heap, uint64_t id)
{
    Object object = heap_find_id(heap, id, &(Task){0});
    assert_int_not_equal(object, NO_OBJECT);
    return object;
}

static void exercise_links(const Heap *heap, Object owner)
{
    enum { MOST_INNER = 64 };
    Span span = adjacency_span(&heap->refs, owner);
    for (RefId first = span.begin; first < span.end; first++) {
        heap_link(heap, &(Hop){owner, owner, first, first});
        Object storage = heap_target(heap, first);
        Span inner =
            heap_role(heap, storage) == ROLE_STORAGE ? adjacency_span(&heap->refs, storage) : (Span){0};
        for (RefId last = inner.begin; last < inner.end && last - inner.begin < MOST_INNER; last++)
            heap_link(heap, &(Hop){owner, storage, first, last});
    }
}

void exercise_reader(const Heap *heap)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (Object object = 0; object < heap->count; object++) {
        Field fields[16];
        for (int raw = 0; raw < 2; raw++) {
            size_t count = heap_fields(heap, object, raw, 0, G_N_ELEMENTS(fields), fields);
            for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(fields)); i++)
                assert_true(fields[i].value.kind != VALUE_OBJECT || fields[i].value.object < heap->count);
            if (count && fields[0].link.name)
                heap_property(heap, object, fields[0].link.name);
        }
        exercise_links(heap, object);
        heap_outline(heap, object);
        heap_text(heap, object, 100, g_string_truncate(text, 0));
        heap_id(heap, object);
    }
}
