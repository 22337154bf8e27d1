/* The files beneath a folder. */
#ifndef HEAPTUI_BASE_FOLDER_H
#define HEAPTUI_BASE_FOLDER_H

#include "base/task.h"

/* Deep enough for any build tree. */
enum { FOLDER_DEPTH = 24 };

/* The regular files, and links to such, down to `depth` folders below: sorted paths from the folder. Links to
 * folders, and folders that cannot be read, are passed over. The error gives the cause, not the path. */
GPtrArray *folder_files(const char *folder, unsigned depth, Task *task, GError **error);

#endif
