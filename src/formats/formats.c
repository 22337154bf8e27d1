#include "formats/formats.h"

/* Those with the surest marks come first. */
static const Reader *const readers[] = {
    &hprof_reader,    &dart_reader, &rawheap_static_reader, &rawheap_reader,
    &ark_json_reader, &v8_reader,   &perfetto_reader,
};

const Reader *formats_recognise(Bytes start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i]->recognise(start))
            return readers[i];
    return NULL;
}
