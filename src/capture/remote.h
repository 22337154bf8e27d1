/* Files on the device: finding them, waiting until they are written, pulling and removing them. */
#ifndef HEAPTUI_CAPTURE_REMOTE_H
#define HEAPTUI_CAPTURE_REMOTE_H

#include "capture/destination.h"

/* Its path is made of plain words, so it is safe in a command. */
typedef struct {
    char *path;
    bool in_sandbox; /* the path starts at the app's own folder */
    uint64_t size;
} RemoteFile;

typedef struct {
    GPtrArray *files; /* of RemoteFile */
    unsigned denied;  /* how many folders could not be read */
} RemoteListing;

RemoteListing remote_listing_new(void);
void remote_listing_clear(RemoteListing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RemoteListing, remote_listing_clear)

/* Adds the files of a folder whose whole names match a regular expression. A missing folder has none. */
bool remote_listing_add(RemoteListing *listing, const Capture *capture, const char *folder, bool in_sandbox,
                        const char *names, GError **error);

/* The file with this path, or NULL. */
const RemoteFile *remote_listing_find(const RemoteListing *listing, const char *path);

typedef enum {
    FILE_AWAITED,      /* the app is writing it for us, and has to finish */
    FILE_AWAITED_BARE, /* likewise, in a place where a rawheap may never get its trailer */
    FILE_LEFT,         /* it was there already, and is taken even if it was cut short for good */
} FileOrigin;

/* Pulls a file once it is complete. */
bool remote_pull(const Capture *capture, const RemoteFile *file, FileOrigin origin, Pulled *pulled,
                 GError **error);

/* Removes a file of our own making, if the device allows. Works even after the task is cancelled. */
void remote_remove(const Capture *capture, const char *path);

#endif
