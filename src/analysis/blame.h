/* Which references of a path are to blame, and the signature that they make. They lie between the last thing
 * that is rightly alive and the first leak. */
#ifndef HEAPTUI_ANALYSIS_BLAME_H
#define HEAPTUI_ANALYSIS_BLAME_H

#include "analysis/route.h"
#include "heap/interner.h"
#include "query/names.h"

/* A root, a module, a class, or an object that a leak rule tested and passed. */
bool blame_rightly_alive(const Paths *paths, const Bitset *tested, Object object);

/* The steps to blame are first..leak, where step `leak` reaches the first leak, or the path's end if it has
 * none. */
typedef struct {
    size_t first, leak;
} Blame;

/* For a route of at least one step. */
Blame blame_route(const Paths *paths, const Bitset *tested, const GArray *route);

/* Makes the signatures of many leaks, visiting each object above them once. */
typedef struct Signer Signer;

Signer *signer_new(const Paths *paths, const Bitset *tested, Names names, Interner *texts);
void signer_free(Signer *signer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signer, signer_free)

/* The text of the leak's signature, in `texts`. A leak beneath another has that one's. */
uint32_t signer_sign(Signer *signer, Object leak, bool *held_by_leak);

/* The short form that reports and baselines use. */
typedef struct {
    char text[17];
} Signature;
Signature signature_of(const char *text);

/* Appends a field's name without its digits, which tell like fields apart. */
void blame_append_field(GString *out, const char *name);

#endif
