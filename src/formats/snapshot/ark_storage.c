/* Folds storage into its owner, once the edges are rewritten. Of a property that the file gives twice, the
 * storage's edge stays the reference, as it is in memory. */
#include "formats/snapshot/ark.h"
#include "formats/snapshot/storage.h"

enum { TABLE_HEADER = 4, MOST_STORES = 3 };

static Kind kind_of_target(const Ark *ark, RefId edge)
{
    Code code = edge_code(&ark->load->edges, edge);
    return code_is_object(code) ? ark_kind(ark, ark->load->nodes[code]) : KIND_UNKNOWN;
}

/* The slot is the reference, and takes the label. */
static void keep_slot(const Load *load, RefId own, RefId slot)
{
    edge_copy_label(&load->edges, own, slot);
    edge_release(&load->edges, own);
}

/* Whether the slots' labels are their positions. A table's header holds no objects. */
static bool has_true_slots(const Ark *ark, Span slots)
{
    const Edges *edges = &ark->load->edges;
    RefId first = slots.begin + (slots.begin < slots.end && !edge_is_slot(edges, slots.begin));
    return ark->primitives || first == slots.end || edges->label[first] >= TABLE_HEADER;
}

/* Labels the slots that no edge of the owner's gave a name. */
static void label_values(const Ark *ark, Span slots, bool dictionary, unsigned kind)
{
    const Edges *edges = &ark->load->edges;
    bool placed = dictionary && has_true_slots(ark, slots);
    for (RefId edge = slots.begin; edge < slots.end; edge++) {
        if (!edge_is_slot(edges, edge) || edges->target[edge] == CODE_ABSENT)
            continue;
        uint32_t slot = edges->label[edge];
        if (!dictionary)
            edge_relabel(edges, edge, kind, slot);
        else if (placed ? slot >= TABLE_HEADER && (slot - TABLE_HEADER) % 3 == 1 &&
                              edges->target[edge] != CODE_UNDEFINED
                        : kind_of_target(ark, edge) != KIND_STRING)
            edge_relabel(edges, edge, kind, NO_LABEL);
    }
}

static void unbox(const Ark *ark, Span own)
{
    const Load *load = ark->load;
    for (RefId edge = own.begin; edge < own.end; edge++) {
        if (!edge_is_property(load->edges.kind[edge]) || (load->edges.kind[edge] & EDGE_REF) ||
            kind_of_target(ark, edge) != KIND_BOX)
            continue;
        Span box = object_edges(load, load->edges.target[edge]);
        load->edges.target[edge] =
            box.end - box.begin > 1 ? edge_code(&load->edges, box.begin + 1) : CODE_UNKNOWN;
    }
}

static bool has_named_property(const Edges *edges, Span own)
{
    for (RefId edge = own.begin; edge < own.end; edge++)
        if ((edges->kind[edge] & (EDGE_KINDS | EDGE_NAMED)) == (LINK_PROPERTY | EDGE_NAMED))
            return true;
    return false;
}

static bool has_shown_slot(const Edges *edges, Span slots)
{
    for (RefId edge = slots.begin; edge < slots.end; edge++)
        if (edges->kind[edge] & EDGE_SHOWN)
            return true;
    return false;
}

static void fold_properties(Ark *ark, Span own, RefId edge, Span slots)
{
    const Load *load = ark->load;
    bool dictionary = kind_of_target(ark, edge) == KIND_DICTIONARY;
    bool named = has_named_property(&load->edges, own);
    if (named)
        storage_pair_twins(load, own, LINK_PROPERTY, slots, keep_slot);
    else
        load->edges.kind[edge] = EDGE_CONTENTS | EDGE_NAMED | EDGE_REF;
    label_values(ark, slots, dictionary, named ? LINK_PROPERTY : LINK_PROPERTY | EDGE_SHOWN);
    if (dictionary)
        unbox(ark, own);
    if (dictionary && !named && has_shown_slot(&load->edges, slots))
        ark->nameless_dictionaries = true;
}

static void fold_elements(const Ark *ark, Object owner, Span own, RefId edge, Span slots)
{
    const Load *load = ark->load;
    const Edges *edges = &load->edges;
    Kind kind = kind_of_target(ark, edge);
    if (ark->runtime && kind != KIND_SLOTS) {
        storage_pair_twins(load, own, LINK_ELEMENT, slots, keep_slot);
        return;
    }
    label_values(ark, slots, kind == KIND_DICTIONARY, LINK_ELEMENT | EDGE_SHOWN);
    for (RefId direct = own.begin; direct < own.end && ark->runtime; direct++) {
        if (edge_kind(edges, direct) == LINK_ELEMENT) {
            edge_release(edges, direct);
            edges->kind[direct] = LINK_ELEMENT;
        }
    }
    if (kind == KIND_SLOTS && ark_kind(ark, load->nodes[owner]) == KIND_ARRAY)
        load->details[owner] = load->details[edge_code(edges, edge)];
}

/* Keys that are numbers have no node, but the runtime names its own edges to the values after them. */
static void recover_keys(const Load *load, Span own, Span slots)
{
    const Edges *edges = &load->edges;
    RefId direct = own.begin;
    for (RefId slot = slots.begin; slot < slots.end; slot++) {
        if (edge_kind(edges, slot) != LINK_ENTRY)
            continue;
        while (direct < own.end &&
               (edge_kind(edges, direct) != LINK_ENTRY || edge_code(edges, direct) != edge_code(edges, slot)))
            direct++;
        Word key = direct < own.end ? string_word(load, edges->label[direct++]) : WORD_OTHER;
        if ((key & WORD_NUMBER) && edges->label[slot] == CODE_UNKNOWN)
            edges->label[slot] = code_of_integer((int32_t)(key & ~WORD_NUMBER));
    }
}

/* No writer knows that a value lives only while its key does, and older ones make even the key's edge strong.
 */
static void weaken_table(const Ark *ark, Object table, Span slots, bool entries)
{
    const Edges *edges = &ark->load->edges;
    for (RefId edge = slots.begin; edge < slots.end; edge++) {
        if (!(edges->kind[edge] & EDGE_REF))
            continue;
        if (edge_kind(edges, edge) == LINK_MEMBER) {
            edges->target[edge] = edge_code(edges, edge) | REF_WEAK;
        } else if (edge_kind(edges, edge) == LINK_ENTRY && entries) {
            /* A value whose key is gone becomes its own key, so the entry can never keep it alive. */
            edge_release(edges, edge);
            Code key = edges->label[edge], value = edges->target[edge];
            builder_add_entry(ark->load->builder, table, code_is_object(key) ? key : value, value, 0);
        }
    }
}

static void fold_table(const Ark *ark, Object owner, Span own, Object storage)
{
    const Load *load = ark->load;
    const Type *type = &ark_type(ark, load->nodes[owner])->type;
    Span slots = object_edges(load, storage);
    uint32_t stride = type->kind == KIND_MAP ? 3 : 2;
    uint32_t room = MAX(ark_slots(load, load->nodes[storage]), TABLE_HEADER) - TABLE_HEADER;
    bool placed = has_true_slots(ark, slots);
    Table table = {TABLE_HEADER + room / (stride + 1), placed ? stride : 0, type->kind == KIND_MAP};
    uint32_t count = storage_label_table(load, slots, table);
    if (ark->runtime) {
        uint32_t listed = 0;
        for (RefId edge = own.begin; edge < own.end; edge++)
            listed += edge_kind(&load->edges, edge) == LINK_ENTRY;
        count = MAX(count, listed);
        recover_keys(load, own, slots);
    }
    load->details[owner] = ark->primitives ? count + 1 : 0;
    if (placed && g_str_has_prefix(builder_name_text(load->builder, type->name), "Weak"))
        weaken_table(ark, storage, slots, ark_kind(ark, load->nodes[storage]) == KIND_WEAK_TABLE);
}

/* The first of an object's edges with this name, or NO_REF. */
static RefId named_edge(const Load *load, Code object, Word word)
{
    Span span = code_is_object(object) ? object_edges(load, object) : (Span){0};
    for (RefId edge = span.begin; edge < span.end; edge = next_landmark(span, edge))
        if ((load->edges.kind[edge] & EDGE_NAMED) && string_word(load, load->edges.label[edge]) == word)
            return edge;
    return NO_REF;
}

static Code named_target(const Load *load, Code object, Word word)
{
    RefId edge = named_edge(load, object, word);
    return edge == NO_REF ? CODE_ABSENT : edge_code(&load->edges, edge);
}

/* The file lacks the slot of each export entry, but with as many entries as slots they are in the same order.
 */
static void fold_exports(const Ark *ark, Object module, Object storage)
{
    const Load *load = ark->load;
    Span slots = object_edges(load, storage);
    Code list = named_target(load, module, ARK_EXPORT_ENTRIES);
    bool parallel =
        code_is_object(list) && load->sizes[load->nodes[list]] == load->sizes[load->nodes[storage]];
    Span entries = parallel && ark->primitives ? object_edges(load, list) : (Span){0};
    for (RefId edge = slots.begin; edge < slots.end; edge++) {
        if (!edge_is_slot(&load->edges, edge))
            continue;
        uint32_t slot = load->edges.label[edge];
        Code entry = (uint64_t)slot + 1 < entries.end - entries.begin
                         ? edge_code(&load->edges, entries.begin + 1 + slot)
                         : CODE_ABSENT;
        Code name = named_target(load, entry, ARK_EXPORT_NAME);
        bool named =
            code_is_object(name) && ark_kind(ark, load->nodes[name]) == KIND_STRING && load->details[name];
        edge_relabel(&load->edges, edge, LINK_EXPORT | EDGE_SHOWN | (named ? EDGE_NAMED : 0),
                     named ? load->details[name] - 1 : slot);
    }
}

static void fold_storage(Ark *ark, Object owner)
{
    const Load *load = ark->load;
    const Type *type = &ark_type(ark, load->nodes[owner])->type;
    Span own = type->js_object || type->kind == KIND_MODULE ? object_edges(load, owner) : (Span){0};
    size_t stores = 0;
    for (RefId edge = own.begin; edge < own.end && stores < MOST_STORES; edge++) {
        unsigned kind = edge_kind(&load->edges, edge);
        if ((kind != EDGE_STORE && kind != EDGE_CONTENTS) || !(load->edges.kind[edge] & EDGE_REF))
            continue;
        stores++;
        Object storage = storage_won(load, owner, edge);
        Span slots = storage == NO_OBJECT ? (Span){0} : object_edges(load, storage);
        Word word = string_word(load, load->edges.label[edge]);
        if (word == ARK_ELEMENTS || word == ARK_RUNTIME_ELEMENTS)
            fold_elements(ark, owner, own, edge, slots);
        else if (storage != NO_OBJECT && word == ARK_TABLE)
            fold_table(ark, owner, own, storage);
        else if (storage != NO_OBJECT && word == ARK_EXPORTS)
            fold_exports(ark, owner, storage);
        else if (storage != NO_OBJECT)
            fold_properties(ark, own, edge, slots);
    }
}

LOAD_RANGE_FUNCTION(fold_range, Ark, fold_storage)

void ark_fold_storage(Ark *ark)
{
    task_begin(ark->load->task, "Reading containers", ark->load->builder->count);
    task_for(ark->load->task, ark->load->builder->count, LOAD_GRAIN, fold_range, ark);
    if (ark->named_properties && ark->nameless_dictionaries)
        builder_warn(ark->load->builder, "This translator writes no property names for objects in "
                                         "dictionary mode, so their flags cannot be seen.");
}
