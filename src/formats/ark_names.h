/* The names that the Ark runtime gives to classes and functions, in a rawheap and in JSON alike. */
#ifndef HEAPTUI_FORMATS_ARK_NAMES_H
#define HEAPTUI_FORMATS_ARK_NAMES_H

#include "heap/builder.h"

/* Splits `bundle/package@version/path#Name(line:N)[module]` and its older forms. The role is left to the
 * caller. A name that says nothing of its source gets no file, and ORIGIN_VM. */
Class ark_parse_name(Builder *builder, const char *text, size_t length);

/* A module, from its record name such as `&entry/src/main/ets/pages/Index&1.0.0`. */
Class ark_parse_module(Builder *builder, const char *text, size_t length);

/* A class that ArkUI derives from the app's to observe it. Its instances are named after the app's class. */
bool ark_is_observed_wrapper(const Builder *builder, const Class *class);

/* For Facts.advice. */
#define ARK_ADVICE                                                                                 \
    "Take a rawheap at TRIM_LEVEL_1 (the default) on HarmonyOS 7.0 or later, or a JSON snapshot, " \
    "or give the dump's .jsleaklist with --leak-list."

#endif
