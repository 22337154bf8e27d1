/* Flutter's States and Elements whose life has ended. */
#include "formats/dart/inspect.h"

#define DISPOSED_STATE "disposed-state"
#define DEFUNCT_ELEMENT "defunct-element"

const char *const dart_predicates[] = {DISPOSED_STATE, DEFUNCT_ELEMENT, NULL};

typedef enum { STAGE_UNKNOWN, STAGE_LIVING, STAGE_DEFUNCT } Stage;

/* Nearly all objects share the enum value of the one before. */
typedef struct {
    const Dart *dart;
    Object value;
    Stage stage;
} Stages;

/* By the enum's name, since releases add values. Old compilers put the enum's own name before it. */
static Stage read_stage(const Dart *dart, Object value)
{
    Record record = dart_record(dart, value), name = dart_follow(dart, &record, PART_NAME);
    if (name.tag != DATA_LATIN1)
        return STAGE_UNKNOWN;
    bool defunct = bytes_are(name.text, "defunct") ||
                   bytes_match(name.text, name.text.size - strlen(".defunct"), ".defunct");
    return defunct ? STAGE_DEFUNCT : STAGE_LIVING;
}

static Stage stage_of(Stages *stages, const Record *record)
{
    Object value = dart_target(stages->dart, record, record->layout->parts[PART_LIFECYCLE]);
    if (value != stages->value)
        *stages = (Stages){stages->dart, value, read_stage(stages->dart, value)};
    return stages->stage;
}

static ValueKind kind_of(const Dart *dart, const Record *record, Part part)
{
    return dart_slot_value(dart, record, record->layout->parts[part]).kind;
}

/* Only debug builds advance a State's stage. One that was never mounted has no element either, but unlike a
 * disposed one it has no widget. */
static bool is_disposed(const Dart *dart, const Record *state, Stage stage)
{
    return stage == STAGE_DEFUNCT || (kind_of(dart, state, PART_ELEMENT) == VALUE_NULL &&
                                      kind_of(dart, state, PART_WIDGET) == VALUE_OBJECT);
}

static bool is_defunct(const Dart *dart, const Record *element, Stage stage)
{
    return stage == STAGE_UNKNOWN ? kind_of(dart, element, PART_WIDGET) == VALUE_NULL
                                  : stage == STAGE_DEFUNCT;
}

void dart_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches)
{
    const Dart *dart = heap->reader_state;
    Kind kind = g_str_equal(name, DISPOSED_STATE) ? KIND_STATE : KIND_ELEMENT;
    Stages stages = {dart, NO_OBJECT, STAGE_UNKNOWN};
    auto_pages Bitset *other_classes = bitset_new(heap->class_count);
    for (Object object = 0; object < heap->count; object++) {
        if (bitset_has(other_classes, heap_class_id(heap, object)))
            continue;
        Record record = dart_record(dart, object);
        if (record.layout->kind != kind) {
            bitset_add(other_classes, heap_class_id(heap, object));
            continue;
        }
        bitset_add(subjects, object);
        Stage stage = stage_of(&stages, &record);
        if (kind == KIND_STATE ? is_disposed(dart, &record, stage) : is_defunct(dart, &record, stage))
            bitset_add(matches, object);
    }
}
