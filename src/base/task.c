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
    unsigned threads;
    unsigned wanted, helping; /* helpers; with the pool's lock */
} Loop;

/* Helpers are parked between loops: a new thread often waits for its parent's core, where a woken one gets an
 * idle core. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t work, finished;
    GQueue loops; /* that may have ranges left */
    unsigned parked;
    int working; /* helpers, less the callers that only wait for theirs */
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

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

static void take_ranges(Loop *loop)
{
    while (!task_cancelled(loop->task)) {
        size_t begin = atomic_fetch_add(&loop->next, loop->grain);
        if (begin >= loop->count)
            break;
        size_t end = MIN(begin + loop->grain, loop->count);
        loop->function(loop->context, begin, end);
        if (loop->advances)
            task_advance(loop->task, end - begin);
    }
}

static bool has_room(const Loop *loop)
{
    return loop->helping < loop->wanted && loop->next < loop->count && !task_cancelled(loop->task) &&
           pool.working + 1 < (int)loop->threads;
}

static Loop *loop_to_help(void)
{
    for (const GList *link = pool.loops.head; link; link = link->next)
        if (has_room(link->data))
            return link->data;
    return NULL;
}

static void *help(void *argument);

/* Wakes or starts one helper, which calls the next. Where no thread can start, callers work alone. */
static void call_helper(void)
{
    pthread_t thread;
    if (!loop_to_help())
        return;
    if (pool.parked > 0) {
        pthread_cond_signal(&pool.work);
    } else if (pthread_create(&thread, NULL, help, NULL) == 0) {
        pthread_detach(thread);
        pool.parked++;
    }
}

static void *help(void *argument)
{
    fatal_prepare_thread();
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        Loop *loop = loop_to_help();
        if (!loop) {
            pthread_cond_wait(&pool.work, &pool.lock);
            continue;
        }
        loop->helping++, pool.working++, pool.parked--;
        call_helper();
        pthread_mutex_unlock(&pool.lock);
        take_ranges(loop);
        pthread_mutex_lock(&pool.lock);
        loop->helping--, pool.working--, pool.parked++;
        pthread_cond_broadcast(&pool.finished);
    }
    return argument;
}

static void run_loop(Loop *loop)
{
    size_t ranges = (loop->count + loop->grain - 1) / loop->grain;
    loop->threads = ranges > 1 ? task_threads(loop->task) : 1;
    if (loop->threads == 1) {
        take_ranges(loop);
        return;
    }
    loop->wanted = (unsigned)MIN(ranges, loop->threads) - 1;
    pthread_mutex_lock(&pool.lock);
    g_queue_push_tail(&pool.loops, loop);
    call_helper();
    pthread_mutex_unlock(&pool.lock);

    take_ranges(loop);

    pthread_mutex_lock(&pool.lock);
    g_queue_remove(&pool.loops, loop);
    pool.working--;
    while (loop->helping > 0) {
        call_helper();
        pthread_cond_wait(&pool.finished, &pool.lock);
    }
    pool.working++;
    pthread_mutex_unlock(&pool.lock);
}

void task_for(Task *task, size_t count, size_t grain, RangeFunction *function, void *context)
{
    run_loop(&(Loop){task, function, context, count, grain, true, 0});
}

void task_each(Task *task, size_t count, RangeFunction *function, void *context)
{
    run_loop(&(Loop){task, function, context, count, 1, false, 0});
}
