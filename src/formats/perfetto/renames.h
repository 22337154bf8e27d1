/* From the names that R8 or ProGuard gave to those in the source: by the trace's deobfuscation packets, and
 * where they say nothing, by the user's mapping files. For one thread at a time. */
#ifndef HEAPTUI_FORMATS_PERFETTO_RENAMES_H
#define HEAPTUI_FORMATS_PERFETTO_RENAMES_H

#include "formats/perfetto/trace.h"

typedef struct Renames Renames;

/* `mappings` is NULL-ended, or NULL. Fails only if one of those files is bad. */
Renames *renames_read(const Trace *trace, const char *const *mappings, GError **error);
void renames_free(Renames *renames);

/* Where `package` is NULL, the mapping of any app will do. */

/* A type's new name, or a copy of the old. Array types and `java.lang.Class<...>` follow their class. */
char *renames_type(const Renames *renames, const char *package, const char *name);

/* Takes `class.field`, and returns the field's new name alone, or NULL. */
const char *renames_field(const Renames *renames, const char *package, const char *name);

/* Takes `class.method` and the line if it is known, and appends copies of the methods that run there, the
 * outermost first. False if it knows none. */
bool renames_method(const Renames *renames, const char *package, const char *name, uint64_t line,
                    GPtrArray *methods);

/* How many calls inlined into each other are told apart. */
enum { MOST_INLINED = 32 };

/* The class that a type name is about: Foo in `Foo[][]` and in `java.lang.Class<Foo[]>`. */
typedef struct {
    size_t start, length;
    bool class_object, array;
} TypeName;

TypeName type_name_parse(const char *name);

#endif
