/* Says what each edge means. Nearly all have the type `property`, so the runtime's own are told from the
 * program's by their place: the runtime writes them before __proto__, and a translator before the first other
 * name. */
#include "formats/snapshot/ark.h"
#include "formats/snapshot/storage.h"

enum { OBJECT_WORDS = 4 };

typedef struct {
    unsigned kind;
    uint32_t label;
} Meaning;

/* How far the reading of one object's edges has got. */
typedef struct {
    const Ark *ark;
    const Type *type;
    enum { IN_FIELDS, IN_ENTRIES, IN_PROPERTIES, PAST_THE_END } stage;
    bool mislabelled; /* a bound function whose fields the translator took for those of a function */
    bool had_arguments;
    uint32_t inline_slots;
} Walk;

static Meaning target_meaning(const Walk *walk, Said what)
{
    return (Meaning){LINK_TARGET | EDGE_NAMED | EDGE_SHOWN, said(walk->ark->load, what)};
}

/* Kind 0 for an edge that is no part of the binding. */
static Meaning bound_meaning(Walk *walk, Word word)
{
    if (word == ARK_PROTO_OR_SHAPE || word == ARK_SCOPE) {
        walk->mislabelled = true;
        return target_meaning(walk, word == ARK_SCOPE ? SAID_BOUND_THIS : SAID_BOUND_TARGET);
    }
    bool binding = word == ARK_BOUND_TARGET || word == ARK_BOUND_THIS || word == ARK_BOUND_ARGUMENTS;
    if (walk->mislabelled && !walk->had_arguments) {
        walk->had_arguments = true;
        return target_meaning(walk, SAID_BOUND_ARGUMENTS);
    }
    if (walk->mislabelled && (binding || word == WORD_OTHER || word == WORD_NAME))
        walk->stage = PAST_THE_END;
    if (!binding || walk->mislabelled)
        return (Meaning){0};
    return target_meaning(walk, word == ARK_BOUND_TARGET ? SAID_BOUND_TARGET
                                : word == ARK_BOUND_THIS ? SAID_BOUND_THIS
                                                         : SAID_BOUND_ARGUMENTS);
}

static Meaning field_meaning(Walk *walk, Word word, uint32_t label, Node target)
{
    const Type *type = walk->type;
    if (type->role == ROLE_FUNCTION && word == ARK_SCOPE)
        return (Meaning){ark_kind(walk->ark, target) == KIND_SCOPE ? LINK_SCOPE | EDGE_SHOWN : LINK_SCOPE,
                         NO_LABEL};
    if ((type->kind == KIND_PROXY || type->kind == KIND_WEAK_REF) && word == ARK_TARGET)
        return target_meaning(walk, SAID_TARGET);
    if (type->kind == KIND_PROMISE && word == ARK_REACTIONS)
        return (Meaning){LINK_REACTION | EDGE_SHOWN, NO_LABEL};
    if (type->kind == KIND_SHAPE && (word == WORD_PROTO || word == ARK_SHAPE_PROTO))
        return (Meaning){EDGE_SHAPE_PROTOTYPE | EDGE_NAMED, label};
    if (type->kind == KIND_MODULE && word == ARK_EXPORTS)
        return (Meaning){EDGE_CONTENTS | EDGE_NAMED, label};
    if ((type->kind == KIND_MAP || type->kind == KIND_SET) && word == ARK_TABLE) {
        walk->stage = walk->ark->runtime ? IN_ENTRIES : walk->stage;
        return (Meaning){EDGE_CONTENTS | EDGE_NAMED, label};
    }
    bool telling = type->role != ROLE_FUNCTION && type->role != ROLE_BOUND && type->role != ROLE_MODULE &&
                   type->kind != KIND_ARRAY && word != ARK_HASH_FIELD && word != ARK_HASH &&
                   code_is_object(walk->ark->load->codes[target]);
    return (Meaning){LINK_INTERNAL | EDGE_NAMED | (telling ? EDGE_SHOWN : 0), label};
}

/* Whether this edge is still one of the runtime's own fields. */
static bool is_field(const Walk *walk, Word word, RefId edge)
{
    bool hash = word == ARK_HASH || word == ARK_HASH_FIELD;
    if (walk->ark->runtime)
        return hash || walk->stage == IN_FIELDS;
    if (walk->stage != IN_FIELDS)
        return false;
    if (hash)
        return true;
    if (walk->type->words <= OBJECT_WORDS || word == ARK_INLINE || word == ARK_SYMBOL || (word & WORD_NUMBER))
        return false;
    const Strings *strings = &walk->ark->load->document.strings;
    uint32_t label = walk->ark->load->edges.label[edge];
    return word == WORD_CAPITAL || (word >= ARK_SHAPE && word < V8_MAP &&
                                    g_ascii_isupper(bytes_u8(strings->file, strings->starts[label])));
}

/* EDGE_STORE for an object's properties, EDGE_CONTENTS for its elements; else 0. */
static unsigned storage_kind(const Walk *walk, Word word)
{
    bool runtime = walk->ark->runtime;
    if (!runtime && walk->stage != IN_FIELDS)
        return 0;
    if (word == (runtime ? ARK_RUNTIME_PROPERTIES : ARK_PROPERTIES))
        return EDGE_STORE;
    return word == (runtime ? ARK_RUNTIME_ELEMENTS : ARK_ELEMENTS) ? EDGE_CONTENTS : 0;
}

static Meaning object_meaning(Walk *walk, RefId edge, Word word)
{
    const Ark *ark = walk->ark;
    uint32_t label = ark->load->edges.label[edge];
    EdgeType type = edge_type(ark->load, edge);
    if (type == BY_ELEMENT)
        return (Meaning){LINK_ELEMENT | EDGE_SHOWN, label};
    if (walk->type->kind == KIND_BOUND && walk->stage != PAST_THE_END) {
        Meaning meaning = bound_meaning(walk, word);
        if (meaning.kind)
            return meaning;
        if (word == ARK_METHOD)
            return (Meaning){LINK_INTERNAL | EDGE_NAMED, label};
    }
    if (walk->stage == PAST_THE_END)
        return (Meaning){EDGE_INVENTED, NO_LABEL};
    if (ark->runtime && word == WORD_PROTO && walk->stage != IN_PROPERTIES) {
        walk->stage = IN_PROPERTIES;
        return (Meaning){LINK_PROTOTYPE, NO_LABEL};
    }
    if (walk->stage == IN_ENTRIES)
        return (Meaning){LINK_ENTRY, label};
    unsigned storage = storage_kind(walk, word);
    if (storage)
        return (Meaning){storage | EDGE_NAMED, label};
    if (type == BY_OTHER || is_field(walk, word, edge))
        return field_meaning(walk, word, label, edge_node(ark->load, edge));
    walk->stage = IN_PROPERTIES;
    if (ark->runtime)
        return (Meaning){LINK_PROPERTY | EDGE_NAMED | EDGE_SHOWN, label};
    if (word == ARK_INLINE)
        return (Meaning){LINK_PROPERTY | EDGE_SHOWN, walk->inline_slots++};
    bool symbol = word == ARK_SYMBOL && walk->type->role != ROLE_GLOBAL;
    return (Meaning){LINK_PROPERTY | EDGE_NAMED | EDGE_SHOWN, symbol ? said(ark->load, SAID_SYMBOL) : label};
}

static Meaning scope_meaning(const Ark *ark, uint32_t slot, Node target)
{
    Kind kind = ark_kind(ark, target);
    uint32_t first_variable = ark->parent_slot + 2;
    if (slot <= ark->parent_slot &&
        (kind == KIND_SCOPE || (slot == ark->parent_slot && kind == KIND_GLOBAL_SCOPE)))
        return (Meaning){kind == KIND_SCOPE ? LINK_SCOPE | EDGE_SHOWN : LINK_SCOPE, NO_LABEL};
    /* Some translators number only the slots that hold objects. */
    if (slot < first_variable &&
        (ark->primitives || kind == KIND_GLOBAL_SCOPE || kind == KIND_NATIVE_POINTER))
        return (Meaning){LINK_INTERNAL, slot};
    return (Meaning){LINK_VARIABLE | EDGE_SHOWN, slot < first_variable ? NO_LABEL : slot - first_variable};
}

static Meaning static_meaning(const Load *load, RefId edge, Word word)
{
    EdgeType type = edge_type(load, edge);
    uint32_t label = load->edges.label[edge];
    if (type == BY_ELEMENT)
        return (Meaning){LINK_ELEMENT | EDGE_SHOWN, label};
    if (word == ARK_SHAPE)
        return (Meaning){LINK_PROTOTYPE, NO_LABEL};
    return (Meaning){(type == BY_PROPERTY || type == BY_WEAK ? LINK_PROPERTY : LINK_INTERNAL) | EDGE_NAMED |
                         EDGE_SHOWN,
                     label};
}

/* The length of the array that has these elements, plus one; 0 if the file does not tell. A translator leaves
 * out the holes, and the runtime the numbers. */
static uint32_t used_length(const Ark *ark, Node storage, Span span)
{
    const Edges *edges = &ark->load->edges;
    uint32_t length = ark_slots(ark->load, storage);
    if (length == 0 || !ark->primitives)
        return length == 0;
    RefId end = span.end;
    while (end > span.begin && edge_is_slot(edges, end - 1) && edges->target[end - 1] == CODE_ABSENT &&
           (!ark->runtime || edges->label[end - 1] == length - 1)) {
        end--;
        length--;
    }
    if (ark->runtime)
        return length + 1;
    return end > span.begin && edge_is_slot(edges, end - 1) ? edges->label[end - 1] + 2 : 1;
}

static void rewrite_slots(const Ark *ark, Object object, const Type *type, Span span)
{
    const Load *load = ark->load;
    for (RefId edge = span.begin; edge < span.end; edge++) {
        EdgeType by = edge_type(load, edge);
        /* A translator's weak edge from an array has the slot where a name belongs. */
        Word word =
            by == BY_WEAK && !ark->runtime ? WORD_NUMBER | load->edges.label[edge] : edge_word(load, edge);
        Meaning meaning = {LINK_INTERNAL, word & ~WORD_NUMBER};
        if (!(word & WORD_NUMBER))
            meaning = (Meaning){word == ARK_SHAPE ? EDGE_SHAPE : LINK_INTERNAL | EDGE_NAMED,
                                load->edges.label[edge]};
        else if (type->kind == KIND_SCOPE)
            meaning = scope_meaning(ark, meaning.label, edge_node(load, edge));
        Ref marks = by == BY_WEAK ? REF_WEAK : type->poor && word != ARK_SHAPE ? REF_POOR : 0;
        edge_rewrite(load, edge, meaning.kind, meaning.label, marks);
    }
    if (type->kind == KIND_SLOTS)
        load->details[object] = used_length(ark, load->nodes[object], span);
}

/* For an edge of one of the runtime's records, which have no properties. */
static Meaning record_meaning(Walk *walk, RefId edge, Word word)
{
    const Load *load = walk->ark->load;
    if (word & WORD_NUMBER)
        return (Meaning){LINK_INTERNAL, word & ~WORD_NUMBER};
    return field_meaning(walk, word, load->edges.label[edge], edge_node(load, edge));
}

static void rewrite_object(Ark *ark, Object object)
{
    const Load *load = ark->load;
    const ArkType *own = ark_type(ark, load->nodes[object]);
    const Type *type = &own->type;
    Span span = object_edges(load, object);
    if (type->array) {
        rewrite_slots(ark, object, type, span);
        return;
    }
    Walk walk = {ark, type};
    for (RefId edge = span.begin; edge < span.end; edge++) {
        Word word = edge_word(load, edge);
        bool shape = word == ARK_SHAPE && edge == span.begin;
        Ref marks = edge_type(load, edge) == BY_WEAK ? REF_WEAK : type->poor && !shape ? REF_POOR : 0;
        Meaning meaning = own->is_static    ? static_meaning(load, edge, word)
                          : shape           ? (Meaning){EDGE_SHAPE, NO_LABEL}
                          : type->js_object ? object_meaning(&walk, edge, word)
                                            : record_meaning(&walk, edge, word);
        if (ark_kind(ark, edge_node(load, edge)) == KIND_NATIVE_ACCESSOR)
            meaning.kind &= ~EDGE_SHOWN;
        edge_rewrite(load, edge, meaning.kind, meaning.label, marks);
        unsigned kind = meaning.kind & EDGE_KINDS;
        /* The prototype is held by the hidden class, and an entry by the table. */
        if (kind == EDGE_INVENTED || kind == LINK_ENTRY || (kind == LINK_PROTOTYPE && !own->is_static))
            edge_release(&load->edges, edge);
        else if (kind == EDGE_STORE || kind == EDGE_CONTENTS)
            storage_claim(load, object, edge);
    }
    if (own->is_static && type->role == ROLE_ARRAY)
        load->details[object] = span.end - span.begin + 1;
}

LOAD_RANGE_FUNCTION(rewrite_range, Ark, rewrite_object)

void ark_rewrite_edges(Ark *ark)
{
    const Load *load = ark->load;
    task_begin(load->task, "Reading edges", load->builder->count);
    task_for(load->task, load->builder->count, LOAD_GRAIN, rewrite_range, ark);
}
