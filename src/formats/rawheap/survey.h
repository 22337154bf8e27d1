/* The first pass over a rawheap's objects. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_SURVEY_H
#define HEAPTUI_FORMATS_RAWHEAP_SURVEY_H

#include "formats/rawheap/load.h"

/* What the pass learns of the dump as a whole. */
typedef struct {
    Load *load;
    atomic_bool misplaced;      /* some object's data does not lie between its neighbours' */
    atomic_bool string_lengths; /* as in Dialect */
    atomic_bool ids_carried;    /* over from an earlier dump */
    _Atomic uint64_t words;     /* of all objects */
    _Atomic uint64_t without_data, cross_references; /* numbers of objects */
} Survey;

/* Finds each object's hidden class, type and size field, and fills in `singular` and `raw_shapes`. Gives the
 * builder the native sizes and the weak entries. */
bool survey_objects(Survey *survey, Load *load, GError **error);

#endif
