/* Which words of an object are its references. The same walk feeds the builder and, later, finds the word
 * behind a reference that is to be labelled. */
#ifndef HEAPTUI_FORMATS_RAWHEAP_REFERENCES_H
#define HEAPTUI_FORMATS_RAWHEAP_REFERENCES_H

#include "formats/rawheap/raw.h"

/* The word that holds the object's reference of this ordinal. */
size_t raw_word_of_ref(const Raw *raw, Object object, uint32_t ordinal);

#endif
