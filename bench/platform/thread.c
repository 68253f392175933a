#include "platform/thread.h"

#include "base/arena.h"
#include "platform/process.h"
#include "platform/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define STACK_BYTES (8 * MIB) /* shader compilers recurse deeply */
#define SMALLEST_SLICE (128 * KIB)
#define COPY_UNIT 16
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

typedef struct {
    void (*work)(void *context, Slice slice);
    void *context;
    Slice slice;
} SliceTask;

static void run_slice(void *argument) {
    const SliceTask *task = argument;
    task->work(task->context, task->slice);
}

void parallel_for(uint64_t count, void (*work)(void *context, Slice slice), void *context) {
    unsigned slices = MIN(system_cpu_count(), MOST_SLICES);
    slices = (unsigned)MIN(slices, count / SMALLEST_SLICE + 1);
    SliceTask tasks[MOST_SLICES];
    Thread *threads[MOST_SLICES] = {0};
    for (unsigned i = 0; i < slices; i++) {
        tasks[i] = (SliceTask){work, context, {count * i / slices, count * (i + 1) / slices, i}};
        if (i + 1 < slices)
            threads[i] = thread_start(run_slice, &tasks[i]);
        else
            run_slice(&tasks[i]);
    }
    for (unsigned i = 0; i < slices; i++)
        thread_join(&threads[i]);
}

typedef struct {
    char *to; /* either this is set, or `other`, to compare `from` with */
    const char *from, *other;
    uint64_t bytes;
    atomic_bool differs;
} Blocks;

static void visit_blocks(void *context, Slice slice) {
    Blocks *blocks = context;
    uint64_t begin = slice.begin * COPY_UNIT;
    uint64_t size = MIN(slice.end * COPY_UNIT, blocks->bytes) - begin;
    if (blocks->to)
        memcpy(blocks->to + begin, blocks->from + begin, size);
    if (blocks->other && memcmp(blocks->from + begin, blocks->other + begin, size) != 0)
        blocks->differs = true;
}

void parallel_copy(void *to, const void *from, uint64_t bytes) {
    Blocks blocks = {.to = to, .from = from, .bytes = bytes};
    parallel_for(divide_up(bytes, COPY_UNIT), visit_blocks, &blocks);
}

bool parallel_equal(const void *a, const void *b, uint64_t bytes) {
    Blocks blocks = {.from = a, .other = b, .bytes = bytes};
    parallel_for(divide_up(bytes, COPY_UNIT), visit_blocks, &blocks);
    return !blocks.differs;
}
