/* Long work: its cancel token, its progress and its threads. Any thread may use a task. */
#ifndef HEAPTUI_BASE_TASK_H
#define HEAPTUI_BASE_TASK_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* A zeroed Task is ready for use, on all cores. */
typedef struct Task {
    const struct Task *parent; /* cancelling that one cancels this one; may be NULL */
    unsigned threads;
    atomic_bool cancelled;
    const char *_Atomic stage;    /* static text such as "Reading objects" */
    _Atomic uint64_t done, total; /* of the stage; a total of 0 means unknown */
} Task;

unsigned task_threads(const Task *task);

void task_begin(Task *task, const char *stage, uint64_t total);

static inline void task_advance(Task *task, uint64_t amount)
{
    atomic_fetch_add_explicit(&task->done, amount, memory_order_relaxed);
}

static inline bool task_cancelled(const Task *task)
{
    return atomic_load_explicit(&task->cancelled, memory_order_relaxed) ||
           (task->parent && atomic_load_explicit(&task->parent->cancelled, memory_order_relaxed));
}

/* False, with ERROR_CANCELLED, once the task is cancelled. Results made until then are incomplete. */
bool task_check(const Task *task, GError **error);

typedef void RangeFunction(void *context, size_t begin, size_t end);

/* Covers 0..count in ranges of `grain` on all threads, and advances the task by each. Ranges start in
 * ascending order, and no more of them start once the task is cancelled. A loop within another gets the
 * threads that the outer one has no work for. */
void task_for(Task *task, size_t count, size_t grain, RangeFunction *function, void *context);

/* Calls function(context, i, i + 1) for each i below count, side by side, without advancing the task. */
void task_each(Task *task, size_t count, RangeFunction *function, void *context);

#endif
