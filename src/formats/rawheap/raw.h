/* The objects of a mapped rawheap, word by word. Both versions read alike here: version 2's tokens become
 * words in which all but references are unknown. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_RAW_H
#define HEAPTUI_FORMATS_RAWHEAP_RAW_H

#include "formats/rawheap/container.h"
#include "formats/rawheap/tokens.h"
#include "formats/rawheap/types.h"
#include "heap/address_map.h"

enum { WORD_UNDEFINED = 2, WORD_NULL = 3, WORD_HOLE = 5, WORD_FALSE = 6, WORD_TRUE = 7, WORD_UNKNOWN = 0x12 };
enum { FIRST_SLOT = 2, UNKNOWN_TYPE = TYPE_COUNT - 1 };

/* How this dump differs from others. */
typedef struct {
    uint32_t version;
    uint32_t region_first;   /* version 2 addresses are a region and a word, not half of a real address */
    uint32_t string_lengths; /* a string's size field is its length */
    uint32_t weak_entries;   /* a WeakMap's value lives only while its key does */
} Dialect;

/* A place in a long object from which it can be read on, so that labelling one element of an array does not
 * walk the array. There is one at every STRETCH words. */
typedef struct {
    Object object;
    uint32_t word;
    uint32_t refs;  /* how many of its references lie before that word */
    uint32_t token; /* version 2: where that word's token starts */
} Bookmark;

enum { STRETCH = 256 };

typedef struct {
    Bytes file;
    Dialect dialect;
    Object count;
    const Types *types;
    AddressMap addresses;
    const Segment *segments;
    size_t segment_count;
    /* Version 2: where each object's tokens start and the last one's end, from the first segment's base. */
    const uint32_t *token_offsets;
    const uint8_t *type_numbers;
    const Object *shapes; /* each object's hidden class, or NO_OBJECT */
    const Keyed *texts;   /* of strings: key Object, item NameId */
    const Bookmark *bookmarks;
    size_t text_count, bookmark_count;

    pthread_mutex_t lock;
    GHashTable *listings; /* see listing.h */
} Raw;

/* The object's last bookmark that has at most this word and this many references; else its start. */
Bookmark raw_bookmark(const Raw *raw, Object object, size_t word, size_t refs);

static inline const Segment *raw_segment(const Raw *raw, Object object)
{
    size_t low = 0, high = raw->segment_count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (raw->segments[middle].first <= object)
            low = middle;
        else
            high = middle - 1;
    }
    return &raw->segments[low];
}

/* For a loop over ascending objects: the segment of this one, given that of the one before. */
static inline const Segment *raw_segment_from(const Raw *raw, const Segment *segment, Object object)
{
    return G_LIKELY(object - segment->first < segment->count) ? segment : raw_segment(raw, object);
}

/* Where the object's table entry lies in the file. */
static inline uint64_t segment_entry(const Segment *segment, Object object)
{
    return segment->table + (object - segment->first) * segment->entry_size;
}

static inline uint64_t raw_entry(const Raw *raw, Object object)
{
    return segment_entry(raw_segment(raw, object), object);
}

/* In bytes, except that newer releases give a string's length. */
static inline uint32_t entry_size_field(const Raw *raw, uint64_t entry)
{
    return bytes_le32(raw->file, entry + (raw->dialect.version == 1 ? V1_ENTRY_SIZE : V2_ENTRY_SIZE));
}

static inline uint64_t entry_id(const Raw *raw, uint64_t entry)
{
    return bytes_le64(raw->file, entry + ENTRY_ID);
}

/* A version 2 address as a word that looks like a pointer. Neighbours in the heap stay close. */
static inline uint64_t raw_widen(const Raw *raw, uint32_t address)
{
    uint64_t wide = raw->dialect.region_first ? (address & 0xffff) << 16 | (address >> 16) << 3 : address;
    return wide | UINT64_C(1) << 32;
}

/* An address as the root and name sections store it. */
static inline uint64_t raw_address_at(const Raw *raw, Bytes bytes, uint64_t at)
{
    return raw->dialect.version == 1 ? bytes_le64(bytes, at) : raw_widen(raw, bytes_le32(bytes, at));
}

static inline Object raw_find(const Raw *raw, uint64_t address)
{
    Object object = address_map_find(&raw->addresses, address);
    return object < raw->count ? object : NO_OBJECT;
}

/* The same for many addresses, whose low three bits are ignored. Only while loading. */
void raw_find_all(const Raw *raw, const uint64_t *pointers, size_t count, Object *objects);

static inline bool word_is_pointer(uint64_t word)
{
    return ((word & UINT64_C(0xffff000000000006)) == 0) & (word > 1);
}

/* The object that a word points to, strongly or weakly; else NO_OBJECT. */
static inline Object raw_target(const Raw *raw, uint64_t word)
{
    return word_is_pointer(word) ? raw_find(raw, word & ~UINT64_C(1)) : NO_OBJECT;
}

static inline const Type *raw_type(const Raw *raw, Object object)
{
    return &raw->types->of[object < raw->count ? raw->type_numbers[object] : UNKNOWN_TYPE];
}

static inline Object raw_shape(const Raw *raw, Object object)
{
    return object < raw->count && raw->shapes[object] < raw->count ? raw->shapes[object] : NO_OBJECT;
}

/* One object's stored words. Tokens can only be walked, so version 2 is quickest in ascending order. */
typedef struct {
    const Raw *raw;
    Object object;
    Bytes bytes;
    size_t words;
    size_t next_word, next_token;
} Body;

G_ALWAYS_INLINE static inline Body segment_body(const Raw *raw, const Segment *segment, Object object)
{
    Body body = {.raw = raw, .object = object};
    uint64_t entry = segment_entry(segment, object);
    if (raw->dialect.version == 2) {
        uint32_t start = raw->token_offsets[object];
        body.bytes =
            bytes_slice(raw->file, raw->segments->base + start, raw->token_offsets[object + 1] - start);
        body.words = MIN(entry_size_field(raw, entry) / 8, body.bytes.size);
        body.words = raw_type(raw, object)->kind == KIND_STRING ? body.bytes.size > 0 : body.words;
        return body;
    }
    uint64_t start = segment->base + bytes_le32(raw->file, entry + V1_ENTRY_OFFSET);
    uint64_t end = object + 1 < segment->first + segment->count
                       ? segment->base + bytes_le32(raw->file, entry + segment->entry_size + V1_ENTRY_OFFSET)
                       : start + MAX(entry_size_field(raw, entry), 8);
    end = MIN(end, segment->end);
    body.bytes = bytes_slice(raw->file, start, end > start ? end - start : 0);
    body.words = body.bytes.size / 8;
    return body;
}

/* No words for NO_OBJECT. */
static inline Body raw_body(const Raw *raw, Object object)
{
    return object < raw->count ? segment_body(raw, raw_segment(raw, object), object)
                               : (Body){raw, NO_OBJECT, {raw->file.data, 0}};
}

G_ALWAYS_INLINE static inline void body_seek_token(Body *body, size_t index)
{
    if (G_UNLIKELY(index - body->next_word > STRETCH)) {
        Bookmark mark =
            index < STRETCH ? (Bookmark){0} : raw_bookmark(body->raw, body->object, index, SIZE_MAX);
        body->next_word = mark.word;
        body->next_token = mark.token;
    }
    for (; body->next_word < index; body->next_word++)
        body->next_token += token_length(bytes_u8(body->bytes, body->next_token));
}

/* A hole past the end. */
G_ALWAYS_INLINE static inline uint64_t body_word(Body *body, size_t index)
{
    if (index >= body->words)
        return WORD_HOLE;
    if (body->raw->dialect.version == 1)
        return bytes_le64(body->bytes, index * 8);
    body_seek_token(body, index);
    if (!bytes_has(body->bytes, body->next_token, 4) || token_length(body->bytes.data[body->next_token]) == 1)
        return WORD_UNKNOWN;
    return raw_widen(body->raw, bytes_le32(body->bytes, body->next_token));
}

/* The word that points to the hidden class, without the collector's bits. */
G_ALWAYS_INLINE static inline uint64_t body_shape_word(Body *body)
{
    return body_word(body, 0) & UINT64_C(0xfffffffffffe);
}

static inline size_t body_slots(const Body *body)
{
    return body->words > FIRST_SLOT ? body->words - FIRST_SLOT : 0;
}

static inline uint64_t body_slot(Body *body, size_t slot)
{
    return body_word(body, FIRST_SLOT + slot);
}

/* The object in one word of another. Word 0 stands for a field that the release lacks. */
static inline Object raw_follow(const Raw *raw, Object object, size_t word)
{
    Body body = raw_body(raw, object);
    return word ? raw_target(raw, body_word(&body, word)) : NO_OBJECT;
}

/* Version 1 alone has these; they are BitField and, above it, BitField1. */
static inline uint64_t raw_shape_bits(const Raw *raw, Object shape)
{
    return raw->dialect.version == 1 ? bytes_le64(raw_body(raw, shape).bytes, raw->types->word.bit_field * 8)
                                     : 0;
}

/* Version 1: the type number that a hidden class gives its instances. */
static inline uint8_t raw_type_in_shape(const Raw *raw, Object shape)
{
    bool whole = raw_body(raw, shape).words > raw->types->word.bit_field;
    return whole ? (uint8_t)raw_shape_bits(raw, shape) : UNKNOWN_TYPE;
}

/* What the object inherits from, or NO_OBJECT. */
static inline Object raw_prototype_of(const Raw *raw, Object object)
{
    return raw_follow(raw, raw_shape(raw, object), raw->types->word.proto);
}

/* An object's hidden class, read from the dump. */
static inline Object raw_read_shape(const Raw *raw, Object object)
{
    Body body = raw_body(raw, object);
    return raw_target(raw, body_shape_word(&body));
}

#endif
