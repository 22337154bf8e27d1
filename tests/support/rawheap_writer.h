/* Writes rawheaps as release 7.0 of the Ark runtime does: objects word by word, their names, and roots. What
 * the words mean is left to rawheap_js.h. Objects spill to a temporary file, so a heap may exceed memory. */
#ifndef HEAPTUI_TESTS_RAWHEAP_WRITER_H
#define HEAPTUI_TESTS_RAWHEAP_WRITER_H

#include "base/error.h"

#include <stdint.h>

/* A tagged value. An object is its address, and a weak reference to it has bit 0 set. */
typedef uint64_t Word;

enum { JS_UNDEFINED = 2, JS_NULL = 3, JS_HOLE = 5, JS_FALSE = 6, JS_TRUE = 7 };

/* A list of words as two arguments: the items and their number. */
#define WORDS(...) (const Word[]){__VA_ARGS__}, sizeof((const Word[]){__VA_ARGS__}) / sizeof(Word)

typedef struct RawheapWriter RawheapWriter;

RawheapWriter *rawheap_writer_new(void);
void rawheap_writer_free(RawheapWriter *writer);

typedef struct {
    Word address;
    uint8_t type;
} HiddenClass;

/* `bits` is BitField without the type number and, above it, BitField1. */
HiddenClass rawheap_hidden_class(RawheapWriter *writer, const char *type, uint64_t bits, Word prototype,
                                 Word layout);

/* The one hidden class of a type of the VM's own, such as "TAGGED_ARRAY". */
HiddenClass rawheap_vm_class(RawheapWriter *writer, const char *type);

/* Adds an object with these words after its hidden class. rawheap_extend adds more to the latest object. */
Word rawheap_add(RawheapWriter *writer, HiddenClass class, const Word *words, size_t count);
void rawheap_extend(RawheapWriter *writer, const Word *words, size_t count);
Word rawheap_add_string(RawheapWriter *writer, uint32_t length);

/* Word 0 is the hidden class. Slow for an object that was added long ago. */
Word rawheap_peek(RawheapWriter *writer, Word object, size_t word);
void rawheap_poke(RawheapWriter *writer, Word object, size_t word, Word value);

uint64_t rawheap_count(const RawheapWriter *writer);
uint32_t rawheap_id(RawheapWriter *writer, Word object);

/* An entry of the name section, and one more address that bears it. */
uint32_t rawheap_text(RawheapWriter *writer, const char *text);
void rawheap_name(RawheapWriter *writer, Word address, uint32_t text);

/* An address outside the heap that bears this text, as a module's names do. */
Word rawheap_native_text(RawheapWriter *writer, const char *text);

typedef enum { IN_LOCAL_HANDLE, IN_GLOBAL_HANDLE, IN_VM, IN_FRAME, IN_NO_GROUP } RootGroup;

void rawheap_root(RawheapWriter *writer, Word object, RootGroup group);
void rawheap_napi_ref(RawheapWriter *writer, uint64_t reference, Word object);

typedef struct {
    bool version_2;
    bool bare;          /* no metadata trailer */
    bool hashes_in_ids; /* as in the leak watcher's dumps */
    bool out_of_memory;
} RawheapStyle;

/* May be called again, to write one heap in several styles. */
bool rawheap_save(RawheapWriter *writer, RawheapStyle style, const char *path, GError **error);

#endif
