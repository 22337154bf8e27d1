#include "formats/perfetto/columns.h"

const char *const number_field_names[NUMBER_FIELDS] = {"size",   "mId",     "mSourceId",
                                                       "mWidth", "mHeight", "longVersionCode"};

Span columns_numbers(const Columns *columns, Object object)
{
    uint32_t begin = 0;
    for (uint32_t high = (uint32_t)columns->number_count; begin < high;) {
        uint32_t middle = begin + (high - begin) / 2;
        if (columns->numbers[middle].object < object)
            begin = middle + 1;
        else
            high = middle;
    }
    uint32_t end = begin;
    while (end < columns->number_count && end - begin < NUMBER_FIELDS &&
           columns->numbers[end].object == object)
        end++;
    return (Span){begin, end};
}

bool columns_attach(Columns *columns, const Heap *heap)
{
    const Store *store = heap->store;
    *columns = (Columns){
        .count = heap->count,
        .ids = store_exactly(store, "perfetto.ids", sizeof(uint64_t), heap->count),
        .heap_types = store_exactly(store, "perfetto.heaps", 1, heap->count),
        .first_slot = store_exactly(store, "perfetto.slots.first", sizeof(uint32_t), (size_t)heap->count + 1),
    };
    columns->slots = store_items(store, "perfetto.slots", sizeof(Slot), &columns->slot_count);
    columns->ref_slots = store_items(store, "perfetto.ref-slots", sizeof(uint32_t), &columns->ref_count);
    columns->fields = store_items(store, "perfetto.fields", sizeof(FieldRow), &columns->field_count);
    columns->numbers = store_items(store, "perfetto.numbers", sizeof(Number), &columns->number_count);
    return heap->count == 0 || (columns->ids && columns->heap_types && columns->first_slot);
}
