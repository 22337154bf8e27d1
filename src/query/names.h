/* A heap's names as the user knows them. The index keeps the dump's own, so symbols can come late. */
#ifndef HEAPTUI_QUERY_NAMES_H
#define HEAPTUI_QUERY_NAMES_H

#include "heap/heap.h"
#include "symbols/symbols.h"

typedef struct {
    const Heap *heap;
    const Symbols *symbols;
    Symbol *resolved;        /* by class; NULL without symbols */
    size_t mapped, mappable; /* of the app's classes and functions, how many a source map knows, and how many
                                there are */
} Names;

Names names_resolve(const Heap *heap, const Symbols *symbols);
void names_release(Names *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Names, names_release)

/* The bare name, the file ("" if unknown) and the line. */
Symbol names_symbol(const Names *names, ClassId class);

/* The name under which its objects are counted: PriceTag, class PriceTag, PriceTag.prototype, onRates(). */
void names_append_title(const Names *names, ClassId class, GString *out);

/* Orders classes by name, file and line: never by their order in the file. */
int names_compare(const Heap *heap, ClassId left, ClassId right);

/* The last part of a path. */
const char *names_base(const char *file);

#endif
