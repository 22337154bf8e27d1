#include "base/worker.h"

#include "base/fatal.h"

#include <pthread.h>
#include <stdbool.h>

struct Worker {
    GFunc handle;
    void *context;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue unfinished; /* the item in hand stays at its head */
    bool stopping;
};

static void *work(void *argument)
{
    Worker *worker = argument;
    fatal_prepare_thread();
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping) {
        if (g_queue_is_empty(&worker->unfinished)) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        void *item = g_queue_peek_head(&worker->unfinished);
        pthread_mutex_unlock(&worker->lock);
        worker->handle(item, worker->context);
        pthread_mutex_lock(&worker->lock);
        g_queue_pop_head(&worker->unfinished);
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

Worker *worker_new(GFunc handle, void *context)
{
    Worker *worker = g_new(Worker, 1);
    *worker =
        (Worker){handle, context, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    worker->has_thread = pthread_create(&worker->thread, NULL, work, worker) == 0;
    return worker;
}

void worker_push(Worker *worker, void *item)
{
    if (!worker->has_thread) {
        worker->handle(item, worker->context);
        return;
    }
    pthread_mutex_lock(&worker->lock);
    g_queue_push_tail(&worker->unfinished, item);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void worker_wait(Worker *worker, size_t most)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->unfinished.length > most)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

void worker_free(Worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    if (worker->has_thread)
        pthread_join(worker->thread, NULL);
    g_queue_clear(&worker->unfinished);
    g_free(worker);
}
