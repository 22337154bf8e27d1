/* Source maps and name caches: from a dump's compiled, obfuscated names to those in the source. A Symbols
 * never changes, and any thread may use it; NULL is the empty one. Its strings live as long as it does. */
#ifndef HEAPTUI_SYMBOLS_SYMBOLS_H
#define HEAPTUI_SYMBOLS_SYMBOLS_H

#include "base/task.h"

typedef struct Symbols Symbols;

typedef enum { SYMBOLS_SOURCE_MAP, SYMBOLS_NAME_CACHE } SymbolsKind;

/* New symbols: the old ones and those in a file, or in the files of that kind beneath a build folder. Errors
 * name the file. */
Symbols *symbols_add(Symbols *old, SymbolsKind kind, const char *path, Task *task, GError **error);

Symbols *symbols_ref(Symbols *symbols);
void symbols_unref(Symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_unref)

bool symbols_have(const Symbols *symbols, SymbolsKind kind);

/* Appends the identities of the name caches, for the key of whatever depends on names. */
void symbols_append_key(const Symbols *symbols, GString *key);

typedef struct {
    const char *name, *file;
    uint32_t line; /* from 1; 0 if unknown */
} Symbol;

/* Replaces what it can of the names, files and lines of a dump's classes and functions, and sets `mapped`
 * where a source map knew the place. A unit is the compiled file's key, `module|package|version|path` or a
 * plain path. A module has no unit and no line, and its file is `package/path` without an extension. If one
 * line of a file lies beyond the file's map, that map is of another build, and none of its lines is used. */
void symbols_resolve_all(const Symbols *symbols, const char *const *units, Symbol *all, bool *mapped,
                         size_t count);

/* A property's name in the source, and in the dump. Each returns its argument if it knows no other. */
const char *symbols_property(const Symbols *symbols, const char *obfuscated);
const char *symbols_obfuscated_property(const Symbols *symbols, const char *real);

#endif
