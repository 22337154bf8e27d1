/* Runs a filter a test at a time over whole sets, so that names are looked at once for each class and
 * properties once for each shape. Each test narrows a set in place. */
#include "query/filter.h"

#include "graph/tree.h"

enum { BATCH = 2048, GRAIN = 1 << 16, LONGEST_TEXT = 1 << 16, MOST_PROXIES = 8 };

typedef struct {
    const FilterScope *scope;
    const Heap *heap;
    Task *task;
    GError **error;
} Run;

/* One test of single objects, over the ranges of a set. */
typedef struct {
    const FilterScope *scope;
    const Filter *filter;
    const Bitset *classes; /* if the test is one of classes, those that pass */
    Bitset *set;
    const Task *task;
} Sieve;

static bool holds(Comparison comparison, int order)
{
    switch (comparison) {
    case LESS:
        return order < 0;
    case LESS_OR_EQUAL:
        return order <= 0;
    case GREATER:
        return order > 0;
    case GREATER_OR_EQUAL:
        return order >= 0;
    default:
        return (order == 0) == (comparison == EQUAL);
    }
}

bool filter_passes_text(const Filter *filter, const char *text)
{
    return filter->pattern ? pattern_matches(filter->pattern, text)
                           : holds(filter->comparison, strcmp(text, filter->text));
}

static bool is_number(Value value)
{
    return value.kind == VALUE_INTEGER || value.kind == VALUE_REAL;
}

static double real_of(Value value)
{
    return value.kind == VALUE_REAL ? value.real : (double)value.integer;
}

static bool value_passes(const Heap *heap, const Filter *filter, Value value, GString *text)
{
    Value wanted = filter->value;
    if (value.kind == VALUE_ABSENT || filter->test == TEST_HAS)
        return value.kind != VALUE_ABSENT;
    if (filter->text && value.kind == VALUE_OBJECT &&
        heap_text(heap, value.object, LONGEST_TEXT, g_string_truncate(text, 0)))
        return filter_passes_text(filter, text->str);
    if (value.kind == VALUE_INTEGER && wanted.kind == VALUE_INTEGER)
        return holds(filter->comparison, ORDER(value.integer, wanted.integer));
    if (is_number(value) && is_number(wanted) && !__builtin_isnan(real_of(value)))
        return holds(filter->comparison, ORDER(real_of(value), real_of(wanted)));
    if (value.kind == VALUE_UNKNOWN || filter->comparison > UNEQUAL)
        return false;
    bool same = value.kind == wanted.kind && !is_number(value) &&
                (value.kind != VALUE_BOOLEAN || value.boolean == wanted.boolean);
    return same == (filter->comparison == EQUAL);
}

static Object behind_proxies(const Heap *heap, Object object)
{
    for (size_t i = 0; i < MOST_PROXIES && heap_role(heap, object) == ROLE_PROXY; i++)
        object = heap_outline(heap, object).target;
    return object;
}

static void sieve_by_property(const Sieve *sieve, Object *objects, size_t count, GString *text)
{
    const Heap *heap = sieve->scope->graph->heap;
    const GPtrArray *path = sieve->filter->path;
    Object inner[BATCH];
    Value values[BATCH];
    for (size_t step = 0; step < path->len && count > 0; step++) {
        const char *name = symbols_obfuscated_property(sieve->scope->names.symbols, path->pdata[step]);
        heap->reader->read_property(heap, name, step ? inner : objects, count, values);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (values[i].kind == VALUE_ABSENT)
                continue;
            if (step + 1 == path->len) {
                if (value_passes(heap, sieve->filter, values[i], text))
                    bitset_add(sieve->set, objects[i]);
            } else if (values[i].kind == VALUE_OBJECT &&
                       (inner[kept] = behind_proxies(heap, values[i].object)) < heap->count) {
                objects[kept++] = objects[i];
            }
        }
        count = kept;
    }
}

static uint64_t measure(const Graph *graph, Test test, Object object)
{
    switch (test) {
    case TEST_SHALLOW:
        return heap_shallow(graph->heap, object);
    case TEST_RETAINED:
        return graph_retained(graph, object);
    case TEST_NATIVE:
        return graph_reachable(graph, object) ? graph_retained_native(graph, object)
                                              : heap_native(graph->heap, object);
    default:
        return graph_distance(graph, object);
    }
}

static bool object_passes(const Sieve *sieve, Object object, GString *text)
{
    const FilterScope *scope = sieve->scope;
    const Filter *filter = sieve->filter;
    const Heap *heap = scope->graph->heap;
    switch (filter->test) {
    case TEST_REACHABLE:
        return graph_reachable(scope->graph, object);
    case TEST_KIND:
    case TEST_SIGNATURE:
        return bitset_has(scope->leaked, object) && scope->leak_passes(scope->context, object, filter);
    case TEST_ROOT:
        return scope->path_parent[object] == heap->count &&
               filter_passes_text(filter, scope->root_kind(scope->context, object));
    case TEST_TEXT:
        return heap_role(heap, object) == ROLE_STRING &&
               value_passes(heap, filter, value_object(object), text);
    default:
        return (filter->test != TEST_DISTANCE || graph_reachable(scope->graph, object)) &&
               holds(filter->comparison,
                     ORDER((double)measure(scope->graph, filter->test, object), real_of(filter->value)));
    }
}

static void sieve_range(void *context, size_t begin, size_t end)
{
    const Sieve *sieve = context;
    const Heap *heap = sieve->scope->graph->heap;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t first = begin; first < end && !task_cancelled(sieve->task); first += BATCH) {
        Object objects[BATCH];
        size_t count = 0;
        for (size_t word = first / 64; word < MIN(first + BATCH, end + 63) / 64; word++) {
            for (uint64_t bits = sieve->set[word]; bits; bits &= bits - 1)
                objects[count++] = (Object)(word * 64 + (size_t)__builtin_ctzll(bits));
            sieve->set[word] = 0;
        }
        if (sieve->filter->path) {
            sieve_by_property(sieve, objects, count, text);
            continue;
        }
        for (size_t i = 0; i < count; i++)
            if (sieve->classes ? bitset_has(sieve->classes, heap_class_id(heap, objects[i]))
                               : object_passes(sieve, objects[i], text))
                bitset_add(sieve->set, objects[i]);
    }
}

static bool class_passes(const Names *names, const Filter *filter, ClassId id, const Bitset *passed,
                         GString *text)
{
    const Class *class = heap_class(names->heap, id);
    if (filter->test == TEST_FILE)
        return filter_passes_text(filter, names_symbol(names, id).file);
    if (filter->test == TEST_CLASS) {
        names_append_title(names, id, g_string_truncate(text, 0));
        return filter_passes_text(filter, text->str);
    }
    if (titled_role(class) != ROLE_INSTANCE)
        return false;
    return (class->super < id && bitset_has(passed, class->super)) ||
           g_str_equal(names_symbol(names, id).name, filter->text);
}

static void clear(const Run *run, Bitset *set)
{
    memset(set, 0, bitset_words(run->heap->count) * sizeof *set);
}

static void sieve_set(const Run *run, const Filter *filter, const Bitset *classes, Bitset *set)
{
    task_for(run->task, run->heap->count, GRAIN, sieve_range,
             &(Sieve){run->scope, filter, classes, set, run->task});
}

static void sieve_by_class(const Run *run, const Filter *filter, Bitset *set)
{
    auto_pages Bitset *classes = bitset_new(run->heap->class_count);
    g_autoptr(GString) text = g_string_new(NULL);
    /* Most leak rules name a class of another runtime, which need not be looked for class by class. */
    bool absent = filter->test == TEST_IS && !run->scope->names.resolved &&
                  !memmem(run->heap->names, run->heap->name_bytes, filter->text, strlen(filter->text) + 1);
    for (ClassId class = 0; class < run->heap->class_count && !absent && !task_cancelled(run->task); ++class)
        if (class_passes(&run->scope->names, filter, class, classes, text))
            bitset_add(classes, class);
    if (bitset_count(classes, run->heap->class_count) == 0)
        clear(run, set);
    else
        sieve_set(run, filter, classes, set);
}

static Bitset *copy(const Run *run, const Bitset *set)
{
    return memcpy(bitset_new(run->heap->count + 1), set, bitset_words(run->heap->count) * sizeof *set);
}

static Bitset *everything(const Run *run)
{
    Bitset *set = bitset_new(run->heap->count + 1);
    memset(set, 0xff, run->heap->count / 64 * sizeof *set);
    set[run->heap->count / 64] = (UINT64_C(1) << run->heap->count % 64) - 1;
    return set;
}

static void keep_common(const Run *run, Bitset *set, const Bitset *other)
{
    for (size_t i = 0; i < bitset_words(run->heap->count); i++)
        set[i] &= other[i];
}

static void take_away(const Run *run, Bitset *set, const Bitset *other)
{
    for (size_t i = 0; i < bitset_words(run->heap->count); i++)
        set[i] &= ~other[i];
}

static bool narrow(const Run *run, const Filter *filter, Bitset *set);

/* Leaves in the set those that pass none of the parts. */
static bool remove_passing(const Run *run, const GPtrArray *parts, Bitset *set)
{
    for (size_t i = 0; i < parts->len; i++) {
        auto_pages Bitset *passing = copy(run, set);
        if (!narrow(run, parts->pdata[i], passing))
            return false;
        take_away(run, set, passing);
    }
    return true;
}

static bool narrow_by_tree(const Run *run, const Filter *filter, Bitset *set)
{
    auto_pages Bitset *seeds = everything(run);
    const Object *parent = run->scope->path_parent;
    if (filter->test == TEST_DOMINATED_BY) {
        Object object = heap_find_id(run->heap, filter->id, run->task);
        if (object == NO_OBJECT) {
            if (task_check(run->task, run->error))
                error_set_at(run->error, filter->column, "no object has this id");
            return false;
        }
        clear(run, seeds);
        bitset_add(seeds, object);
        parent = run->scope->graph->dominator;
    } else if (filter->test == TEST_ROOT) {
        sieve_set(run, filter, NULL, seeds);
    } else if (!narrow(run, filter->parts->pdata[0], seeds)) {
        return false;
    }
    auto_pages Bitset *beneath = tree_beneath(run->heap, parent, seeds);
    /* An object does not lie on its own path, unless a seed above it puts it there. */
    if (filter->test == TEST_THROUGH)
        BITSET_FOREACH(seed, seeds, run->heap->count)
            if (parent[seed] >= run->heap->count || !bitset_has(beneath, parent[seed]))
                bitset_remove(set, seed);
    keep_common(run, set, beneath);
    return true;
}

static Bitset *run_predicate(const Heap *heap, const char *name, bool want_subjects)
{
    auto_pages Bitset *subjects = bitset_new(heap->count + 1);
    auto_pages Bitset *matches = bitset_new(heap->count + 1);
    heap->reader->predicate(heap, name, subjects, matches);
    return want_subjects ? g_steal_pointer(&subjects) : g_steal_pointer(&matches);
}

Bitset *filter_predicate_subjects(const Heap *heap, const char *name)
{
    return run_predicate(heap, name, true);
}

static bool narrow(const Run *run, const Filter *filter, Bitset *set)
{
    auto_pages Bitset *other = NULL;
    switch (filter->test) {
    case TEST_AND:
        for (size_t i = 0; i < filter->parts->len; i++)
            if (!narrow(run, filter->parts->pdata[i], set))
                return false;
        return true;
    case TEST_OR:
        other = copy(run, set);
        if (!remove_passing(run, filter->parts, other))
            return false;
        take_away(run, set, other);
        return true;
    case TEST_NOT:
        return remove_passing(run, filter->parts, set);
    case TEST_THROUGH:
    case TEST_DOMINATED_BY:
    case TEST_ROOT:
        if (!narrow_by_tree(run, filter, set))
            return false;
        break;
    case TEST_LEAKED:
    case TEST_NEW:
        keep_common(run, set, filter->test == TEST_NEW ? run->scope->fresh : run->scope->leaked);
        break;
    case TEST_PREDICATE:
        other = run_predicate(run->heap, filter->text, false);
        keep_common(run, set, other);
        break;
    case TEST_IS:
    case TEST_CLASS:
    case TEST_FILE:
        sieve_by_class(run, filter, set);
        break;
    default:
        sieve_set(run, filter, NULL, set);
    }
    return task_check(run->task, run->error) &&
           (!filter->pattern || pattern_check(filter->pattern, run->error));
}

static const char *what_is_lacking(const Filter *filter, const FilterScope *scope)
{
    const Heap *heap = scope->graph->heap;
    if (filter->path && !heap_has(heap, HAS_FIELD_NAMES))
        return "this dump has no property names";
    if ((filter->test == TEST_TEXT || (filter->test == TEST_PROPERTY && filter->text)) &&
        !heap_has(heap, HAS_TEXT))
        return "this dump does not hold the contents of strings";
    if (filter->test == TEST_PROPERTY && !filter->text && filter->value.kind != VALUE_NULL &&
        !heap_has(heap, HAS_VALUES))
        return "this dump has no property values";
    if ((filter->test == TEST_LEAKED || filter->test == TEST_KIND || filter->test == TEST_SIGNATURE) &&
        !scope->leaked)
        return "this dump cannot tell what leaked; `leaks` says why";
    if (filter->test == TEST_NEW && !scope->fresh)
        return "'new' needs a diff with an earlier dump whose ids carry over to this one";
    if (filter->test == TEST_PREDICATE &&
        !(heap->reader->predicates && g_strv_contains(heap->reader->predicates, filter->text)))
        return "this dump's format has no such test";
    return NULL;
}

bool filter_check(const Filter *filter, const FilterScope *scope, GError **error)
{
    const char *lacking = what_is_lacking(filter, scope);
    if (lacking) {
        error_set_at(error, filter->column, "%s", lacking);
        return false;
    }
    for (size_t i = 0; filter->parts && i < filter->parts->len; i++)
        if (!filter_check(filter->parts->pdata[i], scope, error))
            return false;
    return true;
}

Bitset *filter_run(const Filter *filter, const FilterScope *scope, const Bitset *candidates, Task *task,
                   GError **error)
{
    Run run = {scope, scope->graph->heap, task, error};
    auto_pages Bitset *set = candidates ? copy(&run, candidates) : everything(&run);
    return filter_check(filter, scope, error) && narrow(&run, filter, set) ? g_steal_pointer(&set) : NULL;
}
