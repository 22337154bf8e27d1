/* Writes Perfetto traces for tests. Messages are built from the inside out: whatever takes one frees it. */
#ifndef HEAPTUI_TESTS_PERFETTO_WRITER_H
#define HEAPTUI_TESTS_PERFETTO_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef GString Proto;

/* One field each, as a message. */
Proto *pb_number(unsigned field, uint64_t number);
Proto *pb_text(unsigned field, const char *text);
Proto *pb_packed(unsigned field, const uint64_t *numbers, size_t count);
Proto *pb_nest(unsigned field, Proto *message);

/* The parts end to end, up to a NULL. */
Proto *pb_join(Proto *first, ...) G_GNUC_NULL_TERMINATED;
void pb_append(Proto *message, Proto *part);

#define PB_MESSAGE(field, ...) pb_nest(field, pb_join(__VA_ARGS__, NULL))
#define PB_LIST(field, ...) \
    pb_packed(field, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* An interned string. */
Proto *pb_string(unsigned field, uint64_t id, const char *text);

/* Packets. */
#define PB_PACKET(sequence, time, ...) PB_MESSAGE(1, pb_number(8, time), __VA_ARGS__, pb_number(10, sequence))
Proto *pb_process(uint32_t pid, const char *name, uint32_t uid);
Proto *pb_compressed(Proto *packets, bool zstd);

/* The fields of a HeapGraph, and a packet that holds one. */
#define PB_GRAPH(sequence, time, pid, index, continued, ...) \
    PB_PACKET(sequence, time,                                \
              PB_MESSAGE(56, pb_number(1, pid), __VA_ARGS__, pb_number(5, continued), pb_number(6, index)))
#define PB_OBJECT(id, type, ...) PB_MESSAGE(2, pb_number(1, id), pb_number(2, type), __VA_ARGS__)
#define PB_TARGETS(...) PB_LIST(5, __VA_ARGS__)
#define PB_TYPE(id, name, ...) PB_MESSAGE(9, pb_number(1, id), pb_text(3, name), __VA_ARGS__)
#define PB_SUPER(id) pb_number(5, id)
#define PB_FIELDS(...) PB_LIST(6, __VA_ARGS__)
#define PB_KIND(kind) pb_number(7, kind)
#define PB_FIELD_NAME(id, text) pb_string(4, id, text)
#define PB_ROOTS(type, ...) PB_MESSAGE(7, PB_LIST(1, __VA_ARGS__), pb_number(2, type))
#define PB_NOTHING g_string_new(NULL)

enum { PB_JNI_GLOBAL = 1, PB_JNI_LOCAL = 2, PB_JAVA_FRAME = 3, PB_STICKY_CLASS = 5 };
enum { PB_NORMAL = 1, PB_STRING = 3, PB_ARRAY = 4, PB_CLASS = 5, PB_SOFT = 8, PB_WEAK = 9, PB_PHANTOM = 11 };

/* An app's heap of about this many objects, written the way ART does it: a feed of posts in lists and maps,
 * bitmaps with native sizes, a zygote, garbage, and one leaked Service. Appends its packets. */
void perfetto_write_app(Proto *trace, uint64_t objects, uint64_t time);

#endif
