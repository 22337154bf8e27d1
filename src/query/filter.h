/* The filter language, which serves :filter, the views' arguments and the leak rules. heaptui(1) describes
 * it. */
#ifndef HEAPTUI_QUERY_FILTER_H
#define HEAPTUI_QUERY_FILTER_H

#include "graph/graph.h"
#include "query/names.h"
#include "query/pattern.h"

typedef enum {
    TEST_AND,
    TEST_OR,
    TEST_NOT,
    TEST_THROUGH,
    TEST_DOMINATED_BY,
    TEST_PREDICATE,
    TEST_IS,
    TEST_HAS,
    TEST_PROPERTY,
    /* Compared with text. */
    TEST_CLASS,
    TEST_FILE,
    TEST_KIND,
    TEST_SIGNATURE,
    TEST_ROOT,
    TEST_TEXT,
    /* Compared with a number. */
    TEST_SHALLOW,
    TEST_RETAINED,
    TEST_NATIVE,
    TEST_DISTANCE,
    /* Standing alone. */
    TEST_LEAKED,
    TEST_REACHABLE,
    TEST_NEW,
} Test;

typedef enum { EQUAL, UNEQUAL, MATCHES, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL } Comparison;

typedef struct Filter {
    Test test;
    size_t column;
    GPtrArray *parts; /* Filters, of and, or, not and through */
    GPtrArray *path;  /* names of properties */
    Comparison comparison;
    Value value; /* what is compared with, unless that is text */
    char *text;
    Pattern *pattern; /* of MATCHES */
    uint64_t id;
} Filter;

/* The language's own words, NULL-ended, for completion. */
extern const char *const filter_words[];

/* Errors have a column. */
Filter *filter_parse(const char *text, GError **error);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

/* Reads an id as it stands after @, decimal or 0x. Returns its end, or NULL. */
const char *filter_parse_id(const char *text, uint64_t *id);

/* The first part, however deep, that makes this test; or NULL. */
const Filter *filter_find(const Filter *filter, Test test);

/* What a filter is run against. Leak rules run before the last six exist. */
typedef struct {
    const Graph *graph;
    Names names;
    const Bitset *leaked; /* NULL if the dump cannot tell */
    const Bitset *fresh;  /* absent from the baseline; NULL if there is none to compare with */
    const Object *path_parent;
    bool (*leak_passes)(const void *context, Object leak, const Filter *filter); /* by kind or signature */
    const char *(*root_kind)(const void *context, Object root);
    const void *context;
} FilterScope;

/* For a test that compares with text. */
bool filter_passes_text(const Filter *filter, const char *text);

/* Fails if the filter needs something that the dump lacks. */
bool filter_check(const Filter *filter, const FilterScope *scope, GError **error);

/* The objects that pass, among `candidates` or with NULL among all. Free the set with pages_free. */
Bitset *filter_run(const Filter *filter, const FilterScope *scope, const Bitset *candidates, Task *task,
                   GError **error);

/* The objects that a reader's predicate applies to. */
Bitset *filter_predicate_subjects(const Heap *heap, const char *name);

#endif
