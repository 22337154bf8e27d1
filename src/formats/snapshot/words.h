/* The names of edges that mean something to a reader. */
#ifndef HEAPTUI_FORMATS_SNAPSHOT_WORDS_H
#define HEAPTUI_FORMATS_SNAPSHOT_WORDS_H

#include "formats/snapshot/string_table.h"

typedef uint32_t Word;

enum {
    WORD_OTHER = 1,
    WORD_CAPITAL, /* any other that starts with a capital letter */
    WORD_PROTO,
    WORD_CONSTRUCTOR,
    WORD_NAME,

    ARK_SHAPE,
    ARK_SHAPE_PROTO,
    ARK_HASH,
    ARK_HASH_FIELD,
    ARK_PROPERTIES,
    ARK_ELEMENTS,
    ARK_RUNTIME_PROPERTIES,
    ARK_RUNTIME_ELEMENTS,
    ARK_INLINE,
    ARK_SYMBOL,
    ARK_TABLE,
    ARK_METHOD,
    ARK_PROTO_OR_SHAPE,
    ARK_SCOPE,
    ARK_MODULE,
    ARK_BOUND_TARGET,
    ARK_BOUND_THIS,
    ARK_BOUND_ARGUMENTS,
    ARK_TARGET,
    ARK_REACTIONS,
    ARK_EXPORTS,
    ARK_EXPORT_ENTRIES,
    ARK_EXPORT_NAME,
    ARK_RECORD_NAME,
    ARK_SUPERCLASS,
    ARK_HANDLE_TARGET,
    ARK_SPACE,
    ARK_HEAP,

    V8_MAP,
    V8_PROTOTYPE,
    V8_PROPERTIES,
    V8_ELEMENTS,
    V8_TABLE,
    V8_CONTEXT,
    V8_PREVIOUS,
    V8_SHARED,
    V8_SCRIPT,
    V8_BOUND_TARGET,
    V8_BOUND_THIS,
    V8_BOUND_ARGUMENTS,
    V8_REACTIONS,
    V8_GLOBAL_PROXY,
    V8_FIRST,
    V8_SECOND,
    V8_VALUE,
    V8_BUFFER,
    V8_WEAK_ENTRY,
};

/* A name that is a decimal number below this stands for it, with this bit added. */
#define WORD_NUMBER (UINT32_C(1) << 30)

/* Never 0. */
Word word_of_string(const Strings *strings, uint32_t index);

/* The id of the table that the name of a V8_WEAK_ENTRY gives, or of its key. */
uint64_t weak_entry_id(const Strings *strings, uint32_t index, bool of_key);

#endif
