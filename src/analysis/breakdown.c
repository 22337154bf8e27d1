#include "analysis/breakdown.h"

#include <xxhash.h>

/* Deeper levels, and further links of a list, are added to the node above them. */
enum { DEEPEST = 250, LONGEST_RUN = 3 };

/* In a large tree, looking at every link would take most of the time, so the light ones go by class alone. */
enum { SMALL_TREE = 1000000, LIGHT = 20000 };

/* Past this many nodes, light objects that would start another are lumped together. */
enum { MANY_SHARES = 200000 };
#define OTHERS UINT64_MAX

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

static uint64_t link_key(const Paths *paths, Object object, GString *text)
{
    Step step = route_step(paths, object, false);
    Link link = heap_link(paths->graph->heap, &step.hop);
    g_string_truncate(text, 0);
    blame_append_field(text, link.name ? link.name : "");
    return (XXH3_64bits_withSeed(text->str, text->len, link.kind) | 1) << 32;
}

/* A node of the tree that is still open in the walk. */
typedef struct {
    uint32_t end, share, run;
    ClassId class;
} Level;

Breakdown *breakdown_of_tree(const Heap *heap, const Tree *tree, const Paths *paths, bool merge_runs,
                             Task *task, GError **error)
{
    g_autoptr(Breakdown) breakdown = breakdown_new();
    g_autoptr(GString) text = g_string_new(NULL);

    auto_pages Level *levels = pages_new(Level, tree->count + 1);
    uint64_t light = tree->count <= SMALL_TREE ? 0 : tree->bytes_before[tree->count] / LIGHT;
    if (tree->members_before)
        breakdown->earlier_position = pages_new(uint32_t, tree->count);
    Level *top = levels;
    *top = (Level){tree->count, 0, 0, NO_CLASS};
    task_begin(task, "Merging by class", 0);
    for (uint32_t at = 1; at < tree->count && !task_cancelled(task); at++) {
        while (top->end <= at)
            top--;
        Object object = tree_object(tree, at);
        ClassId class = heap_merged_class(heap, heap_class_id(heap, object));
        Level level = {MIN(tree_end(tree, at), top->end), top->share, class == top->class ? top->run + 1 : 0,
                       class};
        bool folded = paths && top > levels && heap_role(heap, object) == ROLE_STORAGE;
        if (folded) {
            level = (Level){level.end, top->share, top->run, top->class};
        } else if (level.run < (paths || merge_runs ? 1 : LONGEST_RUN) &&
                   share_at(breakdown, top->share)->depth < DEEPEST) {
            bool heavy = mass_weight(tree_mass(tree, at, level.end)) >= light, linked = paths && heavy;
            uint64_t key = class | (linked ? link_key(paths, object, text) : 0);
            if (!heavy && !tree->members_before && breakdown->shares->len > MANY_SHARES &&
                !*slot_for(breakdown, top->share, key)) {
                uint32_t number = child_for(breakdown, top->share, OTHERS);
                Share *others = share_at(breakdown, number);
                others->name = "(others)";
                mass_add(&others->own, tree_mass(tree, at, level.end));
                others->merged += level.end - at;
                at = level.end - 1;
                continue;
            }
            level.share = child_for(breakdown, top->share, key);
            share_at(breakdown, level.share)->linked = linked;
        }
        Share *share = share_at(breakdown, level.share);
        mass_add(&share->own, tree_mass(tree, at, at + 1));
        share->merged += !folded;
        if (share->example == NO_OBJECT)
            share->example = object;
        if (breakdown->earlier_position) {
            breakdown->earlier_position[at] = share->last_position;
            share->last_position = at;
        }
        if (level.end > at + 1)
            *++top = level;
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
