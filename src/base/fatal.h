/* Ways out that cannot unwind: signals, exhausted memory, a mapped file that shrank. Each of them restores
 * the terminal and removes unfinished files. */
#ifndef HEAPTUI_BASE_FATAL_H
#define HEAPTUI_BASE_FATAL_H

#include <glib.h>

/* Handles the signals that end a process, and GLib's failed allocations. */
void fatal_install(void);

/* Lets the calling thread handle signals even when its stack is used up. Call it as a thread starts. */
void fatal_prepare_thread(void);

/* `restore` runs in a signal handler, before any message is printed. NULL removes it. */
void fatal_set_restorer(void (*restore)(void));

/* The file is removed on a fatal exit. The string must live until it is forgotten. */
void fatal_track_file(const char *path);
void fatal_forget_file(const char *path);

/* Prints the message and exits with status 2. Safe in a signal handler. */
G_NORETURN void fatal(const char *message);

#endif
