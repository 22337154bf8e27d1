#include "formats/storage.h"

void storage_reclassify(Builder *builder, const Bitset *storage)
{
    ClassId before = NO_CLASS, after = NO_CLASS;
    BITSET_FOREACH(object, storage, builder->count) {
        if (builder->class_ids[object] != before) {
            before = builder->class_ids[object];
            Class class = *builder_class_at(builder, before);
            if (class.role == ROLE_ARRAY || class.role == ROLE_MAP)
                class.role = ROLE_STORAGE;
            after = builder_class(builder, class);
        }
        builder->class_ids[object] = after;
    }
}
