#include "support/pack.h"

#include "support/support.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t append(G_GNUC_UNUSED struct archive *archive, void *out, const void *data, size_t size)
{
    g_byte_array_append(out, data, (guint)size);
    return (la_ssize_t)size;
}

GBytes *pack(const char *format, const char *filter, const Member *members)
{
    GByteArray *out = g_byte_array_new();
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    if (filter)
        assert_int_equal(archive_write_add_filter_by_name(archive, filter), ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open(archive, out, NULL, append, NULL), ARCHIVE_OK);
    for (; members->name; members++) {
        gsize size;
        const void *data = g_bytes_get_data(members->content, &size);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members->name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)size);
        assert_true(archive_write_header(archive, entry) >= ARCHIVE_WARN);
        assert_int_equal(archive_write_data(archive, data, size), size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return g_byte_array_free_to_bytes(out);
}
