/* Reads one property of many objects. */
#include "formats/rawheap/inspect.h"

enum { RECENT = 256 };

typedef struct {
    Object shape;
    enum { NOT_IN_SHAPE, IN_SHAPE, IN_DICTIONARY } where;
    Place place;
} Finding;

typedef struct {
    Object key;
    bool matches;
} Verdict;

typedef struct {
    const Heap *heap;
    const Raw *raw;
    const char *name;
    size_t mask; /* how much of the two caches is in use */
    Finding findings[RECENT];
    Verdict verdicts[RECENT];
} Search;

/* Several strings can have one text, so it is the texts that are compared. */
static bool is_the_key(Search *search, Object key)
{
    Verdict *verdict = &search->verdicts[key & search->mask];
    if (verdict->key != key) {
        NameId text = raw_text(search->raw, key);
        *verdict = (Verdict){key, text && g_str_equal(heap_name(search->heap, text), search->name)};
    }
    return verdict->matches;
}

static Finding search_shape(Search *search, Object object)
{
    const Raw *raw = search->raw;
    Finding finding = {.shape = raw_shape(raw, object)};
    if (!raw_type(raw, object)->js_object || raw->dialect.version == 2)
        return finding;
    Shape shape = shape_read(raw, finding.shape);
    finding.where = shape.dictionary ? IN_DICTIONARY : NOT_IN_SHAPE;
    for (uint32_t property = 0; property < shape.count; property++)
        if (is_the_key(search, shape_key(&shape, property)))
            return (Finding){finding.shape, IN_SHAPE, shape_place(&shape, property)};
    return finding;
}

static Value search_dictionary(Search *search, Object object)
{
    Properties properties = properties_of(search->raw, object);
    for (size_t i = 0; i < properties.count; i++) {
        Object key = property_key(&properties, i);
        if (key != NO_OBJECT && is_the_key(search, key))
            return property_value(&properties, i);
    }
    return (Value){.kind = VALUE_ABSENT};
}

static Value search_object(Search *search, Object object)
{
    Object shape = raw_shape(search->raw, object);
    Finding *finding = &search->findings[shape & search->mask];
    if (finding->shape != shape)
        *finding = search_shape(search, object);
    if (finding->where == IN_SHAPE)
        return place_value(search->raw, object, finding->place);
    return finding->where == IN_DICTIONARY ? search_dictionary(search, object)
                                           : (Value){.kind = VALUE_ABSENT};
}

void rawheap_read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                           Value *values)
{
    Search search;
    search.heap = heap;
    search.raw = heap->reader_state;
    search.name = name;
    search.mask = count > 1 ? RECENT - 1 : 0;
    for (size_t i = 0; i <= search.mask; i++) {
        search.findings[i] = (Finding){.shape = NO_OBJECT};
        search.verdicts[i] = (Verdict){.key = NO_OBJECT};
    }
    bool wants_length = g_str_equal(name, "length");
    for (size_t i = 0; i < count; i++) {
        int64_t length = wants_length ? raw_list_length(search.raw, objects[i]) : NO_INDEX;
        values[i] = length != NO_INDEX ? value_integer(length) : search_object(&search, objects[i]);
    }
}
