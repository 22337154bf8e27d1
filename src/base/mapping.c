#include "base/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool map_descriptor(Mapping *mapping, int descriptor, size_t most, GError **error)
{
    if (descriptor < 0 || fstat(descriptor, &mapping->status) != 0)
        return failure(error, "%s", g_strerror(errno));
    if (!S_ISREG(mapping->status.st_mode))
        return failure(error, S_ISDIR(mapping->status.st_mode) ? "is a directory" : "is not a regular file");
    size_t size = MIN((size_t)mapping->status.st_size, most);
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED)
        return failure_errno(error, "cannot be mapped");
    mapping->bytes = (Bytes){data, size};
    return true;
}

Mapping *mapping_open(const char *path, GError **error)
{
    return mapping_open_start(path, SIZE_MAX, error);
}

Mapping *mapping_open_start(const char *path, size_t most, GError **error)
{
    g_autoptr(Mapping) mapping = g_new0(Mapping, 1);
    mapping->path = g_strdup(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool mapped = map_descriptor(mapping, descriptor, most, error);
    if (descriptor >= 0)
        close(descriptor);
    return mapped ? g_steal_pointer(&mapping) : NULL;
}

void mapping_free(Mapping *mapping)
{
    if (!mapping)
        return;
    if (mapping->bytes.size)
        munmap((void *)mapping->bytes.data, mapping->bytes.size);
    g_free(mapping->path);
    g_free(mapping);
}

bool mapping_check_unchanged(const Mapping *mapping, GError **error)
{
    const struct stat *then = &mapping->status;
    struct stat now;
    if (stat(mapping->path, &now) != 0 || now.st_dev != then->st_dev || now.st_ino != then->st_ino)
        return true;
    return (now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == then->st_mtim.tv_nsec) ||
           failure(error, "changed while it was being read");
}

void mapping_append_identity(GString *key, const struct stat *status)
{
    g_string_append_printf(key, "%ju:%ju:%jd:%jd.%ld:%jd.%ld\n", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                           (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}
