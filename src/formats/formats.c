#include "formats/formats.h"

#include "base/text.h"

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

bool formats_admit(Bytes start, SizeLimit *limit, GError **error)
{
    const Reader *reader = formats_recognise(start);
    if (!reader)
        return true;
    Claims claims = reader->claims(start);
    *limit = limits_on_size(claims);
    if (limits_allow_counts(claims.objects, claims.references, error))
        return true;
    g_prefix_error(error, "says that it ");
    return false;
}

static bool admit_file(const char *path, GError **error)
{
    g_autoptr(Mapping) start = mapping_open_start(path, FORMATS_START_SIZE, error);
    SizeLimit limit = {UINT64_MAX};
    if (!start || !formats_admit(start->bytes, &limit, error))
        return false;
    uint64_t size = (uint64_t)start->status.st_size;
    return size <= limit.bytes || failure(error, "is %s, past the limit of %s %s", figure_size(size).text,
                                          figure_size(limit.bytes).text, limit.scope);
}

Mapping *formats_map(const char *path, GError **error)
{
    return admit_file(path, error) ? mapping_open(path, error) : NULL;
}
