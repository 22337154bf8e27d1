#include "base/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* DT_REG, DT_DIR or something else, with a system call only where the listing does not say. */
static unsigned entry_type(DIR *listing, const struct dirent *entry)
{
    struct stat status;
    unsigned type = entry->d_type;
    if (type == DT_UNKNOWN && fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    if (type == DT_LNK && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
        type = DT_REG;
    return type;
}

static bool list(const char *top, const char *below, unsigned depth, const Task *task, GPtrArray *files)
{
    g_autofree char *path = g_build_filename(top, below, NULL);
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    for (struct dirent *entry; !task_cancelled(task) && (entry = readdir(listing));) {
        unsigned type = entry_type(listing, entry);
        g_autofree char *name = g_strconcat(below, *below ? "/" : "", entry->d_name, NULL);
        if (type == DT_REG)
            g_ptr_array_add(files, g_steal_pointer(&name));
        else if (type == DT_DIR && depth > 0 && !g_str_equal(entry->d_name, ".") &&
                 !g_str_equal(entry->d_name, ".."))
            list(top, name, depth - 1, task, files);
    }
    closedir(listing);
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *folder_files(const char *folder, unsigned depth, Task *task, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!list(folder, "", depth, task, files)) {
        error_set(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_ptr_array_sort(files, compare_names);
    return task_check(task, error) ? g_steal_pointer(&files) : NULL;
}
