/* Matching text: by a part or by a regular expression, in either case ignoring letter case unless the pattern
 * has a capital. Any thread may match. */
#ifndef HEAPTUI_QUERY_PATTERN_H
#define HEAPTUI_QUERY_PATTERN_H

#include "base/error.h"

typedef struct Pattern Pattern;

/* An error's column counts from the start of the pattern. */
Pattern *pattern_new(const char *text, bool regular, GError **error);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)

bool pattern_matches(Pattern *pattern, const char *text);

/* Fails once a match has run past the limit on its work. From then on nothing matches. */
bool pattern_check(const Pattern *pattern, GError **error);

#endif
