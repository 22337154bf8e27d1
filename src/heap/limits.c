#include "heap/limits.h"

#include "base/text.h"
#include "heap/model.h"

#include <sys/resource.h>

static bool allow(uint64_t count, uint64_t most, const char *things, GError **error)
{
    return count <= most || failure(error, "has %s %s, past the limit of %s", figure_count(count).text,
                                    things, figure_count(most).text);
}

bool limits_allow_counts(uint64_t objects, uint64_t references, GError **error)
{
    return allow(objects, MOST_OBJECTS, "objects", error) &&
           allow(references, MOST_REFS, "references", error);
}

SizeLimit limits_on_size(Claims claims)
{
    SizeLimit limit = {((uint64_t)MOST_REFS + 2) * claims.reference_bytes, "for its format"};
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < limit.bytes)
        return (SizeLimit){space.rlim_cur, "on this process's memory (ulimit -v)"};
    return limit;
}
