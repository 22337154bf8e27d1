/* How the Ark runtime names, numbers and sizes things, in a rawheap and in JSON alike. */
#ifndef HEAPTUI_FORMATS_ARK_NAMES_H
#define HEAPTUI_FORMATS_ARK_NAMES_H

#include "heap/builder.h"

/* Splits `bundle/package@version/path#Name(line:N)[module]` and its older forms. The role is left to the
 * caller. A name that says nothing of its source gets no file, and ORIGIN_VM. */
Class ark_parse_name(Builder *builder, const char *text, size_t length);

/* A module, from its record name such as `&entry/src/main/ets/pages/Index&1.0.0`. */
Class ark_parse_module(Builder *builder, const char *text, size_t length);

/* A module without a record name, from the file of one of its functions. */
Class ark_module_of_file(Builder *builder, NameId file);

/* The class of a prototype's instances, from its name and from `above`, the class of its own prototype's.
 * That is also the answer if the name is NULL or adds nothing. `above` may be NO_CLASS. */
ClassId ark_derive_class(Builder *builder, const Class *name, ClassId above);

/* Newer releases give a string's length in place of its size. One such figure gives them away. */
static inline bool ark_cannot_be_size(uint64_t figure)
{
    return (figure % 8 != 0) | (figure < 16);
}

/* Exact for a flat ASCII string. */
static inline uint64_t ark_string_size(uint64_t length)
{
    return (16 + length + 7) / 8 * 8;
}

/* A dump that carries no ids over from an earlier one numbers its objects like this. */
static inline uint64_t ark_fresh_id(Object object)
{
    return 3 + 2 * (uint64_t)object;
}

/* For Facts.advice. */
#define ARK_ADVICE                                                                                 \
    "Take a rawheap at TRIM_LEVEL_1 (the default) on HarmonyOS 7.0 or later, or a JSON snapshot, " \
    "or give the dump's .jsleaklist with --leak-list."

#endif
