/* Writes small HPROF files. Classes go by name, and are written after the objects of each dump. */
#ifndef HEAPTUI_TESTS_HPROF_WRITER_H
#define HEAPTUI_TESTS_HPROF_WRITER_H

#include <glib.h>
#include <stdint.h>

typedef struct Hprof Hprof;

/* Starts with java.lang.Object, Object[], String, Thread, Reference and WeakReference defined. */
Hprof *hprof_new(const char *version, unsigned id_size);
void hprof_free(Hprof *hprof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hprof, hprof_free)

/* Each field is a descriptor's letter and a name: "Lnext Isize". A NULL `super` is java.lang.Object; one that
 * is not defined by the end of the dump is left out. Returns the class's id. */
uint64_t hprof_class(Hprof *hprof, const char *name, const char *super, const char *fields);
void hprof_static(Hprof *hprof, const char *class, const char *field, uint64_t value);

typedef struct {
    const char *field;
    uint64_t value;
} HprofValue;

/* hprof_object(hprof, "Node", {"next", id}, {"size", 3}). Other fields are zero; {0} sets none. */
#define hprof_object(hprof, class, ...) hprof_instance(hprof, class, (HprofValue[]){__VA_ARGS__, {0}})
uint64_t hprof_instance(Hprof *hprof, const char *class, const HprofValue *values);
void hprof_set(Hprof *hprof, uint64_t object, const char *field, uint64_t value);

#define hprof_array(hprof, ...) \
    hprof_elements(hprof, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
uint64_t hprof_elements(Hprof *hprof, const uint64_t *ids, size_t count);

/* `data` is big-endian; NULL writes the array without its values. */
uint64_t hprof_primitives(Hprof *hprof, char letter, const void *data, size_t count);
uint64_t hprof_string(Hprof *hprof, const char *latin_1);

void hprof_root(Hprof *hprof, uint8_t tag, uint64_t object);

/* A thread whose stack is one frame, which holds `local`. */
uint64_t hprof_thread(Hprof *hprof, const char *name, const char *class, const char *method, int line,
                      uint64_t local);

void hprof_heap(Hprof *hprof, char heap);
void hprof_raw(Hprof *hprof, const void *data, size_t size);
void hprof_end_segment(Hprof *hprof);

/* The next dump has the same classes, and uses the ids of objects again. */
void hprof_end_dump(Hprof *hprof);

/* The file, up to the last dump that was ended. */
const GByteArray *hprof_bytes(const Hprof *hprof);

/* In hprof_sample.c: a whole dump of an Android app. It leaks a CartActivity and its View through a listener
 * in a static list, a SyncService through a map, and a watched Presenter through a stack frame. */
void hprof_sample(Hprof *hprof);

/* Defines the Android classes that the leak rules name. */
void hprof_android_classes(Hprof *hprof);

#endif
