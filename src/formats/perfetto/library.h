/* What the reader knows of Android's class library: enough to fold collections by their references alone. */
#ifndef HEAPTUI_FORMATS_PERFETTO_LIBRARY_H
#define HEAPTUI_FORMATS_PERFETTO_LIBRARY_H

#include "formats/perfetto/columns.h"

/* Sets what is known of a class by its name. The class already has what it inherits. */
void library_describe_class(const char *name, Class *class);

/* All of the row but its name. */
FieldRow library_describe_field(const char *class, const char *name);

#endif
