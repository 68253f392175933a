#include "platform/thread.h"

#include "base/arena.h"
#include "platform/process.h"

#include <pthread.h>

#include <stdlib.h>

#include <time.h>

#define STACK_BYTES (8 * MIB) /* shader compilers recurse deeply */
#define SECOND_NS 1e9
#define WAIT_NS 1e8

struct Lock {
    pthread_mutex_t mutex;
};

struct Thread {
    pthread_t handle;
    pthread_mutex_t mutex;
    pthread_cond_t finished;
    bool done;
    void (*work)(void *context);
    void *context;
};

Lock *lock_create(void) {
    Lock *lock = allocate(1, sizeof *lock);
    pthread_mutex_init(&lock->mutex, NULL);
    return lock;
}

void lock_destroy(Lock **lock) {
    if (*lock)
        pthread_mutex_destroy(&(*lock)->mutex);
    free(*lock);
    *lock = NULL;
}

void lock_take(Lock *lock) {
    pthread_mutex_lock(&lock->mutex);
}

void lock_release(Lock *lock) {
    pthread_mutex_unlock(&lock->mutex);
}

static void *thread_main(void *argument) {
    Thread *thread = argument;
    thread->work(thread->context);
    process_heartbeat();
    pthread_mutex_lock(&thread->mutex);
    thread->done = true;
    pthread_cond_signal(&thread->finished);
    pthread_mutex_unlock(&thread->mutex);
    return NULL;
}

static void thread_free(Thread *thread) {
    pthread_mutex_destroy(&thread->mutex);
    pthread_cond_destroy(&thread->finished);
    free(thread);
}

Thread *thread_start(void (*work)(void *context), void *context) {
    Thread *thread = allocate(1, sizeof *thread);
    thread->work = work;
    thread->context = context;
    pthread_mutex_init(&thread->mutex, NULL);
    pthread_cond_init(&thread->finished, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int problem = pthread_create(&thread->handle, &attributes, thread_main, thread);
    pthread_attr_destroy(&attributes);
    if (!problem)
        return thread;
    thread_free(thread);
    work(context);
    return NULL;
}

void thread_join(Thread **thread) {
    if (!*thread)
        return;
    pthread_join((*thread)->handle, NULL);
    thread_free(*thread);
    *thread = NULL;
}

bool thread_run_within(void (*work)(void *context), void *context, double seconds) {
    Thread *thread = thread_start(work, context);
    if (!thread)
        return true;
    pthread_mutex_lock(&thread->mutex);
    /* Counting short waits keeps a suspended job, or a clock that is set, from running it out. */
    for (unsigned waits = 0; !thread->done && waits * WAIT_NS < seconds * SECOND_NS; waits++) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + (long)WAIT_NS) / (long)SECOND_NS;
        until.tv_nsec = (until.tv_nsec + (long)WAIT_NS) % (long)SECOND_NS;
        pthread_cond_timedwait(&thread->finished, &thread->mutex, &until);
    }
    bool done = thread->done;
    pthread_mutex_unlock(&thread->mutex);
    if (done)
        thread_join(&thread);
    else
        pthread_detach(thread->handle);
    return done;
}
