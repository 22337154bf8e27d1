/* A background thread that handles items in the order in which they are pushed. Where no thread can be
 * started, as under a tight limit on memory or processes, each item is handled as it is pushed. */
#ifndef HEAPTUI_BASE_WORKER_H
#define HEAPTUI_BASE_WORKER_H

#include <glib.h>

typedef struct Worker Worker;

/* `handle` is given an item and the context. */
Worker *worker_new(GFunc handle, void *context);
void worker_push(Worker *worker, void *item);

/* Returns once at most `most` items are unfinished. */
void worker_wait(Worker *worker, size_t most);

/* Finishes the item in hand, and drops those not yet begun. */
void worker_free(Worker *worker);

#endif
