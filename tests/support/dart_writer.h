/* Writes Dart heap snapshots, with classes and containers laid out as Dart 3.12 has them. Objects are known
 * by their ids in the file. */
#ifndef HEAPTUI_TESTS_DART_WRITER_H
#define HEAPTUI_TESTS_DART_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct DartWriter DartWriter;
typedef uint32_t DartId;

/* Every file starts with these objects. */
enum { DART_UNBOXED, DART_ROOT, DART_NULL, DART_FALSE, DART_TRUE, DART_UNSET };

#define DART_FLUTTER "package:flutter/src/widgets/framework.dart"

/* Ids as two arguments. */
#define DART_IDS(...) (const DartId[]){__VA_ARGS__}, sizeof((const DartId[]){__VA_ARGS__}) / sizeof(DartId)

DartWriter *dart_writer_new(void);
void dart_writer_free(DartWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DartWriter, dart_writer_free)

/* `fields` are names with spaces between them. A class that is asked for again is not added again. */
unsigned dart_class(DartWriter *writer, const char *library, const char *name, const char *fields);

/* An object with no data, and a size that follows from its slots. */
DartId dart_new(DartWriter *writer, unsigned class, const DartId *slots, size_t count);
void dart_set_slot(DartWriter *writer, DartId object, size_t slot, DartId target);
void dart_set_hash(DartWriter *writer, DartId object, uint32_t hash);

/* Memory of DART_UNBOXED is counted in the header alone, like a NativeFinalizer's. */
void dart_add_external(DartWriter *writer, DartId object, uint64_t bytes);
size_t dart_object_count(const DartWriter *writer);

DartId dart_smi(DartWriter *writer, int64_t value);
DartId dart_mint(DartWriter *writer, int64_t value);
DartId dart_double(DartWriter *writer, double value);
DartId dart_latin1(DartWriter *writer, const char *bytes);
DartId dart_utf16(DartWriter *writer, const uint16_t *units, size_t count);
DartId dart_bytes(DartWriter *writer, size_t length);
DartId dart_enum(DartWriter *writer, const char *class, int index, const char *name);

/* One of the VM's objects with a name for its data, such as a Class or an Isolate. */
DartId dart_named(DartWriter *writer, unsigned class, const char *name, const DartId *slots, size_t count);

DartId dart_fixed_list(DartWriter *writer, const DartId *items, size_t count);
DartId dart_growable_list(DartWriter *writer, const DartId *items, size_t count);

/* Keys and values by turns, or members. A key of DART_UNSET makes a deleted entry. */
DartId dart_map(DartWriter *writer, const DartId *items, size_t count);
DartId dart_set(DartWriter *writer, const DartId *items, size_t count);
DartId dart_expando(DartWriter *writer, const DartId *items, size_t count);

/* A method of a class, or with a `parent` a function declared inside that one. Class "::" is the top level.
 */
DartId dart_function(DartWriter *writer, const char *library, const char *class, const char *name,
                     DartId parent);
DartId dart_closure(DartWriter *writer, DartId function, DartId context);
DartId dart_context(DartWriter *writer, DartId parent, const DartId *variables, size_t count);

/* Adds an isolate to the roots. Slots past the `statics` are its stack. */
DartId dart_isolate(DartWriter *writer, const char *port, const char *statics, const DartId *slots,
                    size_t count);
void dart_add_root(DartWriter *writer, DartId object);

/* Fills the writer with about this many objects of a Flutter app: pages with trees of elements, and a store
 * of products. Every fourth page, from the first on, has been closed but is held by a listener: its State and
 * its one Element leak. Returns how many pages leak. */
size_t dart_write_app(DartWriter *writer, size_t objects);

/* Old VMs write no hashes. */
GByteArray *dart_writer_finish(DartWriter *writer, bool hashes);

#endif
