/* ProGuard and R8 mappings: from the names in an obfuscated dump back to those in the source. For one thread
 * at a time. Where there is no mapping or no class, pass NULL and names come back as they are. */
#ifndef HEAPTUI_FORMATS_PROGUARD_H
#define HEAPTUI_FORMATS_PROGUARD_H

#include "base/error.h"

#include <stdint.h>

typedef struct Proguard Proguard;
typedef struct ProguardClass ProguardClass;

/* `paths` is NULL-ended; of two that map one name, the first counts. Errors name the file and the line. */
Proguard *proguard_read(const char *const *paths, GError **error);
void proguard_free(Proguard *proguard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proguard, proguard_free)

/* The real name of a class, or of an array or a lambda of it, to be freed. `members` is for the next two. */
char *proguard_class(Proguard *proguard, const char *name, ProguardClass **members);

/* Of a field that the class itself declares. `primitive` is its type, such as "int"; NULL for a reference. */
const char *proguard_field(ProguardClass *class, const char *name, const char *primitive);

/* Of the method that a stack frame is in. Restores the line too. */
const char *proguard_method(ProguardClass *class, const char *name, int64_t *line);

#endif
