#include "base/task.h"

#include "base/fatal.h"

#include <pthread.h>
#include <sched.h>

enum { MOST_THREADS = 64 };

typedef struct {
    Task *task;
    RangeFunction *function;
    void *context;
    size_t count, grain;
    bool advances;
    atomic_size_t next;
} Loop;

unsigned task_threads(const Task *task)
{
    cpu_set_t allowed;
    unsigned threads = task->threads;
    if (threads == 0)
        threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
    return MIN(threads, MOST_THREADS);
}

void task_begin(Task *task, const char *stage, uint64_t total)
{
    task->done = 0;
    task->total = total;
    task->stage = stage;
}

bool task_check(const Task *task, GError **error)
{
    if (!task_cancelled(task))
        return true;
    g_set_error_literal(error, error_domain(), ERROR_CANCELLED, "cancelled");
    return false;
}

static void *take_ranges(void *argument)
{
    Loop *loop = argument;
    fatal_prepare_thread();
    while (!task_cancelled(loop->task)) {
        size_t begin = atomic_fetch_add(&loop->next, loop->grain);
        if (begin >= loop->count)
            break;
        size_t end = MIN(begin + loop->grain, loop->count);
        loop->function(loop->context, begin, end);
        if (loop->advances)
            task_advance(loop->task, end - begin);
    }
    return NULL;
}

static void run_loop(Loop *loop)
{
    pthread_t helpers[MOST_THREADS];
    size_t ranges = (loop->count + loop->grain - 1) / loop->grain, started = 0;
    size_t threads = ranges > 1 ? MIN(ranges, task_threads(loop->task)) : 1;
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, take_ranges, loop) == 0)
        started++;
    take_ranges(loop);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

void task_for(Task *task, size_t count, size_t grain, RangeFunction *function, void *context)
{
    run_loop(&(Loop){task, function, context, count, grain, true, 0});
}

void task_each(Task *task, size_t count, RangeFunction *function, void *context)
{
    run_loop(&(Loop){task, function, context, count, 1, false, 0});
}
