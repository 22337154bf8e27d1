/* Works on blocks of 64 bytes, as one bit for each byte. A number belongs to the chunk that holds the byte
 * after it, so chunks need not start between numbers, and it is read backwards from there, eight digits at a
 * time. */
#include "formats/snapshot/numbers.h"

#include "base/pages.h"

#include <sys/mman.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = 64, CHUNK = 1 << 18, BATCH = 2048, LARGE = 8 << 20 };

typedef uint8_t Lanes __attribute__((vector_size(16)));

/* One bit for each lane, which is all ones or all zeros. */
static inline uint64_t lane_bits(Lanes lanes)
{
#ifdef __SSE2__
    return (uint16_t)_mm_movemask_epi8((__m128i)lanes);
#else
    uint64_t halves[2], bits = 0;
    memcpy(halves, &lanes, sizeof halves);
    for (unsigned i = 0; i < 2; i++)
        bits |= (GUINT64_FROM_LE(halves[i]) & UINT64_C(0x8040201008040201)) * UINT64_C(0x0101010101010101) >>
                56 << 8 * i;
    return bits;
#endif
}

typedef struct {
    uint64_t digits, strangers;
} Block;

/* Past the end of the text, all are strangers. */
static inline Block read_block(Bytes text, size_t at)
{
    uint8_t padded[BLOCK];
    const uint8_t *bytes = text.data + at;
    if (G_UNLIKELY(text.size - at < BLOCK))
        bytes = memcpy(memset(padded, 0, BLOCK), bytes, text.size - at);
    uint64_t digits = 0, known = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < BLOCK; i += sizeof(Lanes)) {
        Lanes lanes;
        memcpy(&lanes, bytes + i, sizeof lanes);
        Lanes digit = (Lanes)((Lanes)(lanes - '0') <= 9);
        digits |= lane_bits(digit) << i;
        known |= lane_bits(digit | (Lanes)(lanes == ',') | (Lanes)((Lanes)(lanes - 1) <= ' ' - 1)) << i;
    }
    return (Block){digits, ~known};
}

static inline bool digit_before(Bytes text, size_t at)
{
    return at > 0 && (uint8_t)(text.data[at - 1] - '0') <= 9;
}

/* The bytes that follow a number. `carry` tells whether the block before ended with a digit. */
static inline uint64_t ends_of(uint64_t digits, uint64_t *carry)
{
    uint64_t ends = ~digits & (digits << 1 | *carry);
    *carry = digits >> (BLOCK - 1);
    return ends;
}

static inline uint64_t count_ends(uint64_t bits)
{
    /* No two of them are neighbours. Without an instruction for it, the builtin would be a call. */
    bits = (bits | bits >> 1) & UINT64_C(0x5555555555555555);
    bits = (bits + (bits >> 2)) & UINT64_C(0x3333333333333333);
    return ((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >> 56;
}

typedef struct {
    Bytes rest;
    uint64_t *counts;
    atomic_size_t end;
} Measure;

static void measure_chunk(void *context, size_t chunk, size_t next)
{
    Measure *measure = context;
    Bytes rest = measure->rest;
    if (chunk * CHUNK > measure->end)
        return;
    uint64_t carry = digit_before(rest, chunk * CHUNK), count = 0;
    for (size_t at = chunk * CHUNK; at < next * CHUNK; at += BLOCK) {
        Block block = read_block(rest, at);
        uint64_t ends = ends_of(block.digits, &carry);
        if (G_UNLIKELY(block.strangers)) {
            count += count_ends(ends & (block.strangers ^ (block.strangers - 1)));
            size_t end = at + (size_t)__builtin_ctzll(block.strangers), known = measure->end;
            while (end < known && !atomic_compare_exchange_weak(&measure->end, &known, end))
                continue;
            break;
        }
        count += count_ends(ends);
    }
    measure->counts[next] = count;
}

Numbers numbers_measure(Bytes rest, Task *task)
{
    size_t chunks = rest.size / CHUNK + 1;
    Measure measure = {rest, g_new0(uint64_t, chunks + 1), rest.size};
    measure_chunk(&measure, 0, 1);
    if (measure.end >= CHUNK)
        task_each(task, chunks, measure_chunk, &measure);
    size_t end = measure.end;
    for (size_t chunk = 0; chunk <= end / CHUNK; chunk++)
        measure.counts[chunk + 1] += measure.counts[chunk];
    uint64_t count = measure.counts[end / CHUNK + 1];
    bool last_is_cut = count && end == rest.size && digit_before(rest, end);
    return (Numbers){{rest.data, end}, measure.counts, count - last_is_cut};
}

void numbers_clear(Numbers *numbers)
{
    g_free(numbers->before);
    *numbers = (Numbers){0};
}

static uint64_t long_number_before(Bytes text, size_t end)
{
    size_t at = end;
    while (digit_before(text, at))
        at--;
    uint64_t number = 0;
    for (; at < end; at++)
        if (!g_uint64_checked_mul(&number, number, 10) ||
            !g_uint64_checked_add(&number, number, text.data[at] - '0'))
            return UINT64_MAX;
    return number;
}

static inline uint64_t number_before(Bytes text, size_t end)
{
    uint64_t word;
    if (G_UNLIKELY(end <= sizeof word))
        return long_number_before(text, end);
    memcpy(&word, text.data + end - sizeof word, sizeof word);
    word = GUINT64_FROM_LE(word) ^ UINT64_C(0x3030303030303030);
    uint64_t separators = word & UINT64_C(0xf0f0f0f0f0f0f0f0);
    if (separators)
        word &= ~UINT64_C(0) << ((63 ^ __builtin_clzll(separators)) | 7) << 1;
    else if (G_UNLIKELY(digit_before(text, end - sizeof word)))
        return long_number_before(text, end);
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

typedef struct {
    const Numbers *numbers;
    const Column *columns;
    size_t fields;
    Task *task;
} Parse;

/* Every `stride`th of some places, at which numbers end. */
typedef struct {
    size_t base;
    const uint32_t *ends; /* after the base */
    size_t count, stride;
} Places;

#ifdef __SSE2__
/* As number_before for two words, up to its last step. A word of nothing but digits clears its `parted`. */
static inline __m128i digit_groups(const uint8_t *first, const uint8_t *second, __m128i *parted)
{
    __m128i words = _mm_unpacklo_epi64(_mm_loadu_si64(first), _mm_loadu_si64(second));
    words = _mm_sub_epi8(words, _mm_set1_epi8('0'));
    __m128i others = _mm_cmplt_epi8(words, _mm_setzero_si128());
    others = _mm_or_si128(others, _mm_srli_epi64(others, 8));
    others = _mm_or_si128(others, _mm_srli_epi64(others, 16));
    others = _mm_or_si128(others, _mm_srli_epi64(others, 32));
    *parted = _mm_and_si128(*parted, others);
    __m128i pairs = _mm_mullo_epi16(_mm_andnot_si128(others, words), _mm_set1_epi16(10 << 8 | 1));
    return _mm_madd_epi16(_mm_srli_epi16(pairs, 8), _mm_set1_epi32(1 << 16 | 100));
}

/* Four at a time, for as long as they have under eight digits. Returns how many it read. */
static size_t read_short_numbers(Bytes text, Places places, uint64_t *numbers)
{
    if (places.base < sizeof(uint64_t))
        return 0;
    const uint8_t *words = text.data + places.base - sizeof(uint64_t);
    size_t done = 0, stride = places.stride;
    for (const uint32_t *end = places.ends; done + 4 <= places.count; done += 4) {
        __m128i parted = _mm_set1_epi8(-1), zero = _mm_setzero_si128();
        __m128i low = digit_groups(words + end[done * stride], words + end[(done + 1) * stride], &parted);
        __m128i high =
            digit_groups(words + end[(done + 2) * stride], words + end[(done + 3) * stride], &parted);
        __m128i four = _mm_madd_epi16(_mm_packs_epi32(low, high), _mm_set1_epi32(1 << 16 | 10000));
        if (~_mm_movemask_epi8(parted) & 0x0101)
            break;
        _mm_storeu_si128((__m128i *)(numbers + done), _mm_unpacklo_epi32(four, zero));
        _mm_storeu_si128((__m128i *)(numbers + done + 2), _mm_unpackhi_epi32(four, zero));
    }
    return done;
}
#else
#define read_short_numbers(text, places, numbers) 0
#endif

static void fill_column(Column column, uint64_t record, Bytes text, Places places)
{
    uint64_t numbers[BATCH + BLOCK];
    size_t count = places.count;
    for (size_t i = read_short_numbers(text, places, numbers); i < count; i++)
        numbers[i] = number_before(text, places.base + places.ends[i * places.stride]);
    if (column.size == 1) {
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)column.items)[record + i] = (uint8_t)MIN(numbers[i], UINT8_MAX);
    } else if (column.size == 8) {
        /* Pages that would hold nothing but zeros are never touched. */
        uint64_t any = 0;
        for (size_t i = 0; i < count && !any; i++)
            any = numbers[i];
        if (any)
            memcpy((uint64_t *)column.items + record, numbers, count * sizeof *numbers);
    } else if (!column.divisor) {
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)column.items)[record + i] = (uint32_t)MIN(numbers[i], UINT32_MAX);
    } else {
        uint64_t reciprocal = (UINT64_C(1) << 32) / column.divisor + 1;
        for (size_t i = 0; i < count; i++) {
            uint64_t quotient = numbers[i] * reciprocal >> 32;
            ((uint32_t *)column.items)[record + i] =
                quotient * column.divisor == numbers[i] ? (uint32_t)quotient : UINT32_MAX;
        }
    }
}

static void parse_chunk(void *context, size_t chunk, size_t next)
{
    const Parse *parse = context;
    const Numbers *numbers = parse->numbers;
    Bytes text = numbers->text;
    size_t fields = parse->fields, base = chunk * CHUNK, stop = MIN(next * CHUNK, text.size + 1);
    uint64_t done = numbers->before[chunk], total = numbers->count / fields * fields;
    uint64_t carry = digit_before(text, base);
    uint32_t ends[BATCH + BLOCK];
    for (size_t at = base; at < stop && done < total;) {
        size_t count = 0;
        for (; at < stop && count < BATCH; at += BLOCK) {
            uint64_t bits = ends_of(read_block(text, at).digits, &carry);
            uint32_t *end = ends + count;
            count += count_ends(bits);
            /* Eight at a time, whether there are that many or not, spares the guess of when to stop. */
            for (; bits; end += 8) {
#pragma GCC unroll 8
                for (unsigned i = 0; i < 8; i++, bits &= bits - 1)
                    end[i] = (uint32_t)(at - base) + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            }
        }
        count = MIN(count, total - done);
        for (size_t i = 0; i < MIN(fields, count); i++)
            if (parse->columns[(done + i) % fields].items)
                fill_column(parse->columns[(done + i) % fields], (done + i) / fields, text,
                            (Places){base, ends + i, (count - i + fields - 1) / fields, fields});
        done += count;
    }
    task_advance(parse->task, stop - base);
}

/* The text is not read again, so its part of the file's mapping need not count against the process. */
static void let_go(Bytes text)
{
    size_t page = pages_page_size(), skip = page - (uintptr_t)text.data % page;
    if (text.size >= LARGE)
        madvise((void *)(text.data + skip), (text.size - skip) / page * page, MADV_DONTNEED);
}

void numbers_parse(const Numbers *numbers, const Column *columns, size_t fields, Task *task)
{
    if (numbers->count)
        task_each(task, numbers->text.size / CHUNK + 1, parse_chunk,
                  &(Parse){numbers, columns, fields, task});
    let_go(numbers->text);
}
