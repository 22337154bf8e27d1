#include "support/toy.h"

#include "heap/builder.h"

typedef struct {
    GRand *random;
    Object count;
} Toy;

static int32_t roll(const Toy *toy, uint32_t below)
{
    return g_rand_int_range(toy->random, 0, (int32_t)below);
}

static void scan(void *context, Object begin, Object end, RefSink *sink)
{
    static const Ref marks[] = {0, 0, 0, 0, 0, 0, REF_WEAK, REF_POOR};
    const Toy *toy = context;
    int32_t most = 2 + roll(toy, 3);
    for (Object object = begin; object < end; object++) {
        /* Mostly to the next few objects, which makes deep trees of dominators. */
        for (int32_t left = roll(toy, (uint32_t)most) + (object < 4); left > 0; left--) {
            Object target =
                (roll(toy, 4) ? object + 1 + (Object)roll(toy, 4) : (Object)roll(toy, toy->count)) %
                toy->count;
            sink_add(sink, target, marks[roll(toy, G_N_ELEMENTS(marks))]);
        }
        sink_end_object(sink);
    }
}

static bool load(Builder *builder, Bytes file, const LoadOptions *options, Task *task, GError **error)
{
    static const struct {
        const char *name;
        Role role;
    } classes[] = {{"Page", ROLE_INSTANCE},  {"Card", ROLE_INSTANCE}, {"Row", ROLE_INSTANCE},
                   {"Model", ROLE_INSTANCE}, {"Array", ROLE_ARRAY},   {"Array", ROLE_ARRAY},
                   {"slots", ROLE_STORAGE},  {"scope", ROLE_SCOPE},   {"tap", ROLE_FUNCTION},
                   {"Store", ROLE_CLASS}};
    (void)file;
    g_autoptr(GRand) random = g_rand_new_with_seed(options->dump);
    Toy toy = {random, 0};
    toy.count = 1 + (Object)roll(&toy, TOY_MOST_OBJECTS - 1);
    builder_set_count(builder, toy.count, error);
    builder->facts.has = HAS_OBJECTS | HAS_FIELD_NAMES | HAS_VALUES;
    builder_field_name(builder, builder_text(builder, "dead"));
    for (Object object = 0; object < toy.count; object++) {
        int32_t class = roll(&toy, G_N_ELEMENTS(classes));
        builder->class_ids[object] =
            builder_class(builder, (Class){.name = builder_text(builder, classes[class].name),
                                           .super = NO_CLASS,
                                           .role = classes[class].role});
        builder_set_shallow(builder, object,
                            roll(&toy, 50) ? 8 + 8 * (uint64_t)roll(&toy, 100) : UINT64_C(5) << 30);
        builder_add_native(builder, object, roll(&toy, 6) ? 0 : (uint64_t)roll(&toy, 5000));
    }
    for (int32_t left = 1 + roll(&toy, 3); left > 0; left--)
        builder_add_root(builder, (Object)roll(&toy, MIN(toy.count, 12)),
                         (Root){builder_text(builder, "root"), 0, (uint32_t)roll(&toy, 4)}, 0);
    for (int32_t left = roll(&toy, 8); left > 0; left--) {
        Object table = (Object)roll(&toy, toy.count), key = (Object)roll(&toy, toy.count);
        builder_add_entry(builder, table, key, (Object)roll(&toy, toy.count), 0);
    }
    return builder_scan(builder, 8 * toy.count, scan, &toy, task, error);
}

static void *attach(const Heap *heap)
{
    return (void *)heap;
}

static void detach(void *state)
{
    (void)state;
}

static uint64_t id(const Heap *heap, Object object)
{
    (void)heap;
    return object + 1;
}

static Link label(const Heap *heap, const Hop *hop)
{
    static const char *const fields[] = {"first", "second", "third", "fourth", "fifth", "sixth"};
    Role role = heap_role(heap, hop->owner);
    if (role == ROLE_SCOPE || role == ROLE_FUNCTION)
        return link_named(role == ROLE_SCOPE ? LINK_VARIABLE : LINK_SCOPE, NULL);
    if (role == ROLE_ARRAY || role == ROLE_STORAGE)
        return link_indexed(LINK_ELEMENT, heap_ordinal(heap, hop->holder, hop->last));
    return link_named(LINK_PROPERTY, fields[heap_ordinal(heap, hop->owner, hop->first)]);
}

static void read_property(const Heap *heap, const char *name, const Object *objects, size_t count,
                          Value *values)
{
    (void)heap;
    for (size_t i = 0; i < count; i++)
        values[i] =
            g_str_equal(name, "dead") ? value_boolean(objects[i] % 5 != 0) : (Value){.kind = VALUE_ABSENT};
}

static const Reader toy_reader = {.name = "toy",
                                  .load = load,
                                  .attach = attach,
                                  .detach = detach,
                                  .id = id,
                                  .link = label,
                                  .read_property = read_property};

Findings *toy_open(uint32_t seed, unsigned threads)
{
    Task task = {.threads = threads};
    g_autoptr(Dump) dump = g_atomic_rc_box_new0(Dump);
    dump->store = store_new(NULL, NULL);
    builder_run(&toy_reader, (Bytes){0}, &(LoadOptions){.dump = seed}, dump->store, &task, NULL);
    dump->heap = heap_attach(&toy_reader, (Bytes){0}, dump->store);
    graph_build(&dump->graph, dump->heap, NULL, 0, NULL, dump->store, &task, NULL);
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func((GDestroyNotify)rule_unref);
    g_ptr_array_add(rules, rule_new("Toy", "(is Page or is Card or is Row) and .dead == true", NULL));
    return findings_open(dump, &(Premises){.rules = rules}, &task, NULL);
}

static bool is_cut(const GArray *cut, RefId ref)
{
    for (size_t i = 0; cut && i < cut->len; i++)
        if (g_array_index(cut, RefId, i) == ref)
            return true;
    return false;
}

/* Goes over every reference until nothing changes. A joint one needs its partner among `partners`, or with 0
 * among the objects found so far. */
static uint64_t spread(const Heap *heap, uint64_t removed, const GArray *cut, Ref ignored, uint64_t partners)
{
    uint64_t alive = 0, before;
    do {
        before = alive;
        for (RefId at = 0; at < heap->refs.total; at++) {
            Ref ref = heap->refs.items[at];
            Object holder = heap_holder(heap, at);
            bool joined =
                !(ref & REF_JOINT) || ((partners ? partners : alive) & toy_bit(heap_partner(heap, at)));
            if ((holder == heap->count || (alive & toy_bit(holder))) && ref_keeps_alive(ref) &&
                !(ref & ignored) && joined && !is_cut(cut, at))
                alive |= toy_bit(heap_target(heap, at)) & ~removed;
        }
    } while (alive != before);
    return alive;
}

uint64_t toy_alive(const Heap *heap, uint64_t removed, const GArray *cut)
{
    return spread(heap, removed, cut, 0, 0);
}

uint64_t toy_alive_for_dominators(const Heap *heap, uint64_t removed)
{
    return spread(heap, removed, NULL, REF_NO_DOMINATOR, toy_alive(heap, 0, NULL));
}

Mass toy_weigh(const Heap *heap, uint64_t objects)
{
    Mass mass = {0};
    for (Object object = 0; object < heap->count; object++)
        if (objects & toy_bit(object))
            mass_add(&mass, (Mass){1, heap_shallow(heap, object), heap_native(heap, object)});
    return mass;
}
