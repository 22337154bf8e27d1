#include "formats/snapshot/lineage.h"

enum { LONGEST_CHAIN = 64 };

ClassId lineage_class(const Lineage *lineage, Node prototype)
{
    Node chain[LONGEST_CHAIN];
    size_t length = 0;
    void *found = GUINT_TO_POINTER(NO_CLASS);
    while (code_is_object(lineage->load->codes[prototype]) && length < LONGEST_CHAIN &&
           !g_hash_table_lookup_extended(lineage->known, GUINT_TO_POINTER(prototype), NULL, &found)) {
        chain[length++] = prototype;
        prototype = lineage->prototype_of(lineage->context, prototype);
        found = GUINT_TO_POINTER(NO_CLASS);
    }
    ClassId class = GPOINTER_TO_UINT(found);
    while (length-- > 0) {
        class = lineage->derive(lineage->context, chain[length], class);
        g_hash_table_insert(lineage->known, GUINT_TO_POINTER(chain[length]), GUINT_TO_POINTER(class));
    }
    return class;
}
