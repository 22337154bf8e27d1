#include "analysis/breakdown.h"

#include <xxhash.h>

/* Deeper levels, and further links of a list, are added to the node above them. */
enum { DEEPEST = 250, LONGEST_RUN = 3 };

/* In a large tree, looking at every link would take most of the time, so the light ones go by class alone. */
enum { SMALL_TREE = 1000000, LIGHT = 20000 };

/* Past this many nodes, light objects that would start another are lumped together. */
enum { MANY_SHARES = 200000 };
#define OTHERS UINT64_MAX
#define NATIVE_PART (UINT64_MAX - 1)

static Share *share_at(Breakdown *breakdown, uint32_t share)
{
    return &g_array_index(breakdown->shares, Share, share);
}

static Breakdown *breakdown_new(void)
{
    Breakdown *breakdown = g_new0(Breakdown, 1);
    breakdown->shares = g_array_set_size(g_array_new(false, true, sizeof(Share)), 1);
    share_at(breakdown, 0)->example = NO_OBJECT;
    breakdown->slot_count = 1024;
    breakdown->slots = pages_new(uint32_t, breakdown->slot_count);
    return breakdown;
}

void breakdown_free(Breakdown *breakdown)
{
    if (!breakdown)
        return;
    g_array_unref(breakdown->shares);
    pages_free(breakdown->children);
    pages_free(breakdown->earlier_position);
    pages_free(breakdown->slots);
    g_free(breakdown);
}

static uint32_t *slot_for(Breakdown *breakdown, uint32_t parent, uint64_t key)
{
    size_t mask = breakdown->slot_count - 1;
    for (size_t at = (key + ((uint64_t)parent << 20)) * UINT64_C(0x9e3779b97f4a7c15) >> 32 & mask;;
         at = (at + 1) & mask) {
        const Share *share = share_at(breakdown, breakdown->slots[at]);
        if (!breakdown->slots[at] || (share->parent == parent && share->key == key))
            return &breakdown->slots[at];
    }
}

static uint32_t child_for(Breakdown *breakdown, uint32_t parent, uint64_t key)
{
    uint32_t *slot = slot_for(breakdown, parent, key), number = breakdown->shares->len;
    if (*slot)
        return *slot;
    *slot = number;
    Share share = {
        .parent = parent, .depth = share_at(breakdown, parent)->depth + 1, .key = key, .example = NO_OBJECT};
    g_array_append_val(breakdown->shares, share);
    if (number * 2 > breakdown->slot_count) {
        pages_free(breakdown->slots);
        breakdown->slots = pages_new(uint32_t, breakdown->slot_count *= 4);
        for (uint32_t i = 1; i <= number; i++)
            *slot_for(breakdown, share_at(breakdown, i)->parent, share_at(breakdown, i)->key) = i;
    }
    return number;
}

static void finish(Breakdown *breakdown, bool by_count)
{
    uint32_t count = breakdown->shares->len;
    auto_pages Keyed *order = pages_new(Keyed, count);
    for (uint32_t i = count; i-- > 0;) {
        Share *share = share_at(breakdown, i);
        mass_add(&share->total, share->own);
        /* Flipping all but the sign bit sorts signed weights in descending order. */
        order[i] = (Keyed){(by_count ? share->total.objects : mass_weight(share->total)) ^ INT64_MAX, i};
        if (i > 0) {
            mass_add(&share_at(breakdown, share->parent)->total, share->total);
            share_at(breakdown, share->parent)->child_count++;
        }
    }
    for (uint32_t i = 0, start = 0; i < count; i++) {
        share_at(breakdown, i)->first_child = start;
        start += share_at(breakdown, i)->child_count;
        share_at(breakdown, i)->child_count = 0;
    }
    sort_keyed(order + 1, count - 1);
    breakdown->children = pages_new(uint32_t, count);
    for (uint32_t i = 1; i < count; i++) {
        Share *parent = share_at(breakdown, share_at(breakdown, order[i].item)->parent);
        breakdown->children[parent->first_child + parent->child_count++] = order[i].item;
    }
    g_clear_pointer(&breakdown->slots, pages_free);
}

/* A node of the tree that is still open in the walk. */
typedef struct {
    uint32_t end, share, run;
    uint64_t likeness;
} Level;

typedef struct {
    Breakdown *breakdown;
    const Paths *paths;
    const Heap *heap;
    const Tree *tree;
    Merging merging;
    uint64_t light;
    GString *text;
} Walk;

/* By place, classes that no file tells apart go by their names, whichever loader or package has them. */
static uint64_t likeness_of(const Walk *walk, Object object)
{
    ClassId id = heap_merged_class(walk->heap, heap_class_id(walk->heap, object));
    const Class *class = heap_class(walk->heap, id);
    return walk->merging == MERGE_BY_PLACE && !class->file
               ? (uint64_t)(titled_role(class) + 1) << 32 | class->name
               : id;
}

static uint64_t link_key(const Walk *walk, Object object)
{
    Step step = route_step(walk->paths, object, false);
    Link link = heap_link(walk->heap, &step.hop);
    blame_append_field(g_string_truncate(walk->text, 0), link.name ? link.name : "");
    return (XXH3_64bits_withSeed(walk->text->str, walk->text->len, link.kind) | 1) << 32;
}

static uint64_t key_with(uint64_t key, const char *text)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), key) : key;
}

/* The child of `parent` that the object at this position joins; 0 if it is to be lumped with others. */
static uint32_t share_for(const Walk *walk, uint32_t parent, uint32_t at, Level level)
{
    Breakdown *breakdown = walk->breakdown;
    Object object = tree_object(walk->tree, at);
    bool heavy = mass_weight(tree_mass(walk->tree, at, level.end)) >= walk->light,
         linked = walk->merging == MERGE_BY_LINK && heavy, placed = walk->merging == MERGE_BY_PLACE;
    const char *root_kind = placed && parent == 0 ? route_root_kind(walk->paths, object) : NULL,
               *space = placed ? heap_space(walk->heap, object) : NULL;
    uint64_t key =
        key_with(key_with(level.likeness | (linked ? link_key(walk, object) : 0), root_kind), space);
    if (!heavy && !walk->tree->members_before && breakdown->shares->len > MANY_SHARES &&
        !*slot_for(breakdown, parent, key))
        return 0;
    uint32_t number = child_for(breakdown, parent, key);
    Share *share = share_at(breakdown, number);
    share->linked = linked;
    share->root_kind = root_kind;
    share->space = space;
    return number;
}

static void lump(const Walk *walk, uint32_t parent, uint32_t begin, uint32_t end)
{
    uint32_t number = child_for(walk->breakdown, parent, OTHERS);
    Share *others = share_at(walk->breakdown, number);
    others->name = "(others)";
    mass_add(&others->own, tree_mass(walk->tree, begin, end));
    others->merged += end - begin;
}

static void join(Share *share, Object object, Mass mass, bool counted)
{
    mass_add(&share->own, mass);
    share->merged += counted;
    if (share->example == NO_OBJECT)
        share->example = object;
}

static void add_object(const Walk *walk, uint32_t number, uint32_t at, bool counted)
{
    Breakdown *breakdown = walk->breakdown;
    Object object = tree_object(walk->tree, at);
    Mass mass = tree_mass(walk->tree, at, at + 1);
    if (mass.native && walk->merging == MERGE_BY_PLACE) {
        uint32_t part = child_for(breakdown, number, NATIVE_PART);
        share_at(breakdown, part)->native_part = true;
        join(share_at(breakdown, part), object, (Mass){.native = mass.native}, true);
        mass.native = 0;
    }
    Share *share = share_at(breakdown, number);
    join(share, object, mass, counted);
    if (breakdown->earlier_position) {
        breakdown->earlier_position[at] = share->last_position;
        share->last_position = at;
    }
}

Breakdown *breakdown_of_tree(const Paths *paths, const Tree *tree, Merging merging, Task *task,
                             GError **error)
{
    g_autoptr(Breakdown) breakdown = breakdown_new();
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t light = tree->count <= SMALL_TREE ? 0 : tree->bytes_before[tree->count] / LIGHT;
    const Walk walk = {breakdown, paths, paths->graph->heap, tree, merging, light, text};
    if (tree->members_before)
        breakdown->earlier_position = pages_new_in(paths->graph->scratch, uint32_t, tree->count);
    auto_pages Level *levels = pages_new(Level, tree->count + 1);
    Level *top = levels;
    *top = (Level){tree->count, 0, 0, NO_CLASS};
    task_begin(task, "Merging by class", 0);
    for (uint32_t at = 1; at < tree->count && !task_cancelled(task); at++) {
        while (top->end <= at)
            top--;
        Object object = tree_object(tree, at);
        uint64_t likeness = likeness_of(&walk, object);
        Level level = {MIN(tree_end(tree, at), top->end), top->share,
                       likeness == top->likeness ? top->run + 1 : 0, likeness};
        bool folded =
            merging == MERGE_BY_LINK && top > levels && heap_role(walk.heap, object) == ROLE_STORAGE;
        if (folded) {
            level = (Level){level.end, top->share, top->run, top->likeness};
        } else if (level.run < (merging == MERGE_BY_CLASS ? LONGEST_RUN : 1) &&
                   share_at(breakdown, top->share)->depth < DEEPEST &&
                   !(level.share = share_for(&walk, top->share, at, level))) {
            lump(&walk, top->share, at, level.end);
            at = level.end - 1;
            continue;
        }
        add_object(&walk, level.share, at, !folded);
        /* A link of a list takes the place of the one before it, which has nothing left. */
        if (level.end > at + 1)
            *(top += top == levels || level.end < top->end) = level;
    }
    finish(breakdown, false);
    return task_check(task, error) ? g_steal_pointer(&breakdown) : NULL;
}

static uint32_t call_for(Breakdown *breakdown, uint32_t caller, const char *name)
{
    uint32_t share = child_for(breakdown, caller, XXH3_64bits(name, strlen(name)));
    share_at(breakdown, share)->name = name;
    return share;
}

static void add_calls(Breakdown *breakdown, const Heap *heap, uint64_t sign)
{
    auto_pages uint32_t *share_of = pages_new(uint32_t, heap->call_count);
    for (size_t i = 0; i < heap->call_count; i++) {
        const Call *call = &heap->calls[i];
        share_of[i] =
            call_for(breakdown, call->caller < i ? share_of[call->caller] : 0, heap_name(heap, call->name));
        mass_add(&share_at(breakdown, share_of[i])->own, (Mass){sign * call->count, sign * call->bytes, 0});
    }
}

Breakdown *breakdown_of_calls(const Heap *heap, const Heap *baseline, CallOrder order)
{
    g_autoptr(Breakdown) top_down = breakdown_new();
    add_calls(top_down, heap, 1);
    if (baseline)
        add_calls(top_down, baseline, UINT64_MAX);
    Breakdown *result = order.bottom_up ? breakdown_new() : top_down;
    for (uint32_t i = 1; i < top_down->shares->len; i++) {
        Mass *own = &share_at(top_down, i)->own;
        if (order.only_growth && (int64_t)(order.by_count ? own->objects : own->bytes) < 0)
            *own = (Mass){0};
        if (!order.bottom_up || (own->objects == 0 && own->bytes == 0))
            continue;
        uint32_t share = 0;
        for (uint32_t at = i; at && share_at(result, share)->depth < DEEPEST;
             at = share_at(top_down, at)->parent)
            share = call_for(result, share, share_at(top_down, at)->name);
        mass_add(&share_at(result, share)->own, *own);
    }
    finish(result, order.by_count);
    return order.bottom_up ? result : g_steal_pointer(&top_down);
}
