/* Flutter's States and Elements whose life has ended. */
#include "formats/dart/inspect.h"

#define DISPOSED_STATE "disposed-state"
#define DEFUNCT_ELEMENT "defunct-element"

const char *const dart_predicates[] = {DISPOSED_STATE, DEFUNCT_ELEMENT, NULL};

typedef enum { STAGE_UNKNOWN, STAGE_LIVING, STAGE_DEFUNCT } Stage;

/* By the enum's name, since releases add values. Old compilers put the enum's own name before it. */
static Stage stage_of(const Dart *dart, const Record *record)
{
    Record stage = dart_follow(dart, record, PART_LIFECYCLE), name = dart_follow(dart, &stage, PART_NAME);
    if (name.tag != DATA_LATIN1)
        return STAGE_UNKNOWN;
    bool defunct = name.text.size == strlen("defunct")
                       ? bytes_match(name.text, 0, "defunct")
                       : bytes_match(name.text, name.text.size - strlen(".defunct"), ".defunct");
    return defunct ? STAGE_DEFUNCT : STAGE_LIVING;
}

static ValueKind kind_of(const Dart *dart, const Record *record, Part part)
{
    return dart_slot_value(dart, record, record->layout->parts[part]).kind;
}

/* Only debug builds advance a State's stage. One that was never mounted has no element either, but unlike a
 * disposed one it has no widget. */
static bool is_disposed(const Dart *dart, const Record *state)
{
    return stage_of(dart, state) == STAGE_DEFUNCT || (kind_of(dart, state, PART_ELEMENT) == VALUE_NULL &&
                                                      kind_of(dart, state, PART_WIDGET) == VALUE_OBJECT);
}

static bool is_defunct(const Dart *dart, const Record *element)
{
    Stage stage = stage_of(dart, element);
    return stage == STAGE_UNKNOWN ? kind_of(dart, element, PART_WIDGET) == VALUE_NULL
                                  : stage == STAGE_DEFUNCT;
}

void dart_predicate(const Heap *heap, const char *name, Bitset *subjects, Bitset *matches)
{
    const Dart *dart = heap->reader_state;
    Kind kind = g_str_equal(name, DISPOSED_STATE) ? KIND_STATE : KIND_ELEMENT;
    for (Object object = 0; object < heap->count; object++) {
        /* Spares the file: of all instances, only States and Elements have a superclass. */
        const Class *class = heap_class_of(heap, object);
        if (class->super == NO_CLASS && class->origin != ORIGIN_FRAMEWORK)
            continue;
        Record record = dart_record(dart, object);
        if (record.layout->kind != kind)
            continue;
        bitset_add(subjects, object);
        if (kind == KIND_STATE ? is_disposed(dart, &record) : is_defunct(dart, &record))
            bitset_add(matches, object);
    }
}
