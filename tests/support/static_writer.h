/* Writes version 3 rawheaps, in the order in which the static ArkTS runtime writes them. Objects and classes
 * are known by their ids in the file. */
#ifndef HEAPTUI_TESTS_STATIC_WRITER_H
#define HEAPTUI_TESTS_STATIC_WRITER_H

#include "formats/rawheap_static/item.h"

typedef struct StaticWriter StaticWriter;

/* Every file starts with these classes. */
enum { STATIC_OBJECT = 2, STATIC_CLASS = 4, STATIC_STRING = 6, STATIC_ANY_ARRAY = 8, STATIC_INT_ARRAY = 10 };

/* Values as two arguments. */
#define CELLS(...) (const Cell[]){__VA_ARGS__}, sizeof((const Cell[]){__VA_ARGS__}) / sizeof(Cell)
#define OBJECT_CELL(id) ((Cell){TYPE_OBJECT, id})
#define INT_CELL(number) ((Cell){TYPE_INT, (uint32_t)(number)})

StaticWriter *static_writer_new(void);
void static_writer_free(StaticWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StaticWriter, static_writer_free)

typedef struct {
    const char *name;
    uint32_t super;
    const char *fields, *statics; /* names with spaces between them; inherited fields last */
    const Cell *values;           /* of the statics */
    size_t value_count;
    bool unlisted; /* has no instance item */
} StaticClass;

/* The class becomes a root. A name that ends in [] makes an array class. */
uint32_t static_add_class(StaticWriter *writer, StaticClass class);

uint32_t static_add_instance(StaticWriter *writer, uint32_t class, const Cell *values, size_t count);
uint32_t static_add_array(StaticWriter *writer, uint32_t class, Type type, const Cell *values, size_t count);
uint32_t static_add_string(StaticWriter *writer, const char *text);
void static_add_root(StaticWriter *writer, uint32_t id);
void static_add_cross_reference(StaticWriter *writer, uint32_t dynamic, uint32_t id, unsigned direction);

GByteArray *static_writer_finish(StaticWriter *writer);

/* A small app with one of most things. The statics of app.ETSGLOBAL hold an Array `pages` of three app.Page,
 * of which the first two have isDeleting_ set; a Map `byName`; a Set `open`; `values`, with a field of each
 * type; a `callback`; and a `node`, which is a disposed FrameNode. The dynamic half holds one more page. */
void static_write_app(StaticWriter *writer);

#endif
