#include "formats/snapshot/words.h"

#include <pthread.h>

enum { LONGEST_WORD = 32, LONGEST_NUMBER = 9, LONGEST_ENTRY = 1 << 14 };

static const struct {
    const char *text;
    Word word;
} spellings[] = {
    {"__proto__", WORD_PROTO},
    {"constructor", WORD_CONSTRUCTOR},
    {"name", WORD_NAME},
    {"WeakObject", ARK_TARGET},
    {"hclass", ARK_SHAPE},
    {"Proto", ARK_SHAPE_PROTO},
    {"ArkInternalHash", ARK_HASH},
    {"HashField", ARK_HASH_FIELD},
    {"Properties", ARK_PROPERTIES},
    {"Elements", ARK_ELEMENTS},
    {"(object properties)", ARK_RUNTIME_PROPERTIES},
    {"(object elements)", ARK_RUNTIME_ELEMENTS},
    {"InlineProperty", ARK_INLINE},
    {"Symbol", ARK_SYMBOL},
    {"LinkedMap", ARK_TABLE},
    {"LinkedSet", ARK_TABLE},
    {"WeakLinkedMap", ARK_TABLE},
    {"linkedmap", ARK_TABLE},
    {"linkedset", ARK_TABLE},
    {"Method", ARK_METHOD},
    {"ProtoOrHClass", ARK_PROTO_OR_SHAPE},
    {"LexicalEnv", ARK_SCOPE},
    {"Module", ARK_MODULE},
    {"BoundTarget", ARK_BOUND_TARGET},
    {"BoundThis", ARK_BOUND_THIS},
    {"BoundArguments", ARK_BOUND_ARGUMENTS},
    {"Target", ARK_TARGET},
    {"target", ARK_TARGET},
    {"PromiseFulfillReactions", ARK_REACTIONS},
    {"PromiseRejectReactions", ARK_REACTIONS},
    {"promise-fulfill-reactions", ARK_REACTIONS},
    {"promise-reject-reactions", ARK_REACTIONS},
    {"NameDictionary", ARK_EXPORTS},
    {"LocalExportEntries", ARK_EXPORT_ENTRIES},
    {"ExportName", ARK_EXPORT_NAME},
    {"EcmaModuleRecordName", ARK_RECORD_NAME},
    {"superClass", ARK_SUPERCLASS},
    {"JSObject", ARK_HANDLE_TARGET},
    {"spaceType", ARK_SPACE},
    {"heapType", ARK_HEAP},
    {"map", V8_MAP},
    {"prototype", V8_PROTOTYPE},
    {"properties", V8_PROPERTIES},
    {"elements", V8_ELEMENTS},
    {"table", V8_TABLE},
    {"context", V8_CONTEXT},
    {"previous", V8_PREVIOUS},
    {"shared", V8_SHARED},
    {"script", V8_SCRIPT},
    {"script_or_debug_info", V8_SCRIPT},
    {"bound_function", V8_BOUND_TARGET},
    {"bound_this", V8_BOUND_THIS},
    {"bindings", V8_BOUND_ARGUMENTS},
    {"reactions_or_result", V8_REACTIONS},
    {"global_proxy", V8_GLOBAL_PROXY},
    {"first", V8_FIRST},
    {"second", V8_SECOND},
    {"value", V8_VALUE},
    {"buffer", V8_BUFFER},
};

static GHashTable *words;

static void index_spellings(void)
{
    words = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_hash_table_insert(words, (void *)spellings[i].text, GUINT_TO_POINTER(spellings[i].word));
}

/* The number that starts `skip` bytes after the mark; 0 without a mark. */
static uint64_t number_after(Bytes raw, const uint8_t *mark, size_t skip)
{
    uint64_t number = 0;
    for (size_t at = mark ? (size_t)(mark - raw.data) + skip : raw.size; g_ascii_isdigit(bytes_u8(raw, at));
         at++)
        number = number * 10 + raw.data[at] - '0';
    return number;
}

static const uint8_t *find(Bytes raw, const char *text)
{
    return memmem(raw.data, raw.size, text, strlen(text));
}

/* N / part of key (K @keyId) -> value (V @valueId) pair in WeakMap (table @tableId) */
uint64_t weak_entry_id(const Strings *strings, uint32_t index, bool of_key)
{
    Bytes raw = strings_raw(strings, index, LONGEST_ENTRY);
    const uint8_t *end = of_key ? find(raw, ") -> value (") : raw.data + raw.size;
    return number_after(raw, end ? memrchr(raw.data, '@', (size_t)(end - raw.data)) : NULL, 1);
}

Word word_of_string(const Strings *strings, uint32_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_spellings);
    Bytes raw = strings_raw(strings, index, LONGEST_WORD);
    char text[LONGEST_WORD + 1] = "";
    memcpy(text, raw.data, raw.size);
    size_t digits = strspn(text, "0123456789");
    if (digits && digits == raw.size && digits <= LONGEST_NUMBER && (text[0] != '0' || digits == 1))
        return WORD_NUMBER | (Word)number_after(raw, raw.data, 0);
    if (g_str_has_prefix(text + digits, digits ? " / part of key (" : "part of key (") &&
        find(strings_raw(strings, index, LONGEST_ENTRY), ") pair in WeakMap (table @"))
        return V8_WEAK_ENTRY;
    Word word = GPOINTER_TO_UINT(g_hash_table_lookup(words, text));
    return word ? word : g_ascii_isupper(text[0]) ? WORD_CAPITAL : WORD_OTHER;
}
