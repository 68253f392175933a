/* Parallel loops, on threads that stay for the next one: starting them costs as much as a check. */
#include "platform/thread.h"

#include "base/arena.h"
#include "platform/process.h"
#include "platform/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

#define SMALLEST_SLICE (128 * KIB)
#define COPY_UNIT 16
/* A tenth of a contested core. With less, a busy machine could starve a thread that holds a lock.
 */
enum { BACKGROUND_NICENESS = 10 };

typedef struct Loop {
    struct Loop *next;
    void (*work)(void *context, Slice slice);
    void *context;
    uint64_t count;
    unsigned slices, taken, finished;
} Loop;

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t offered, finished;
    Loop *open; /* loops with slices that nobody has taken */
    unsigned helpers;
} Pool;

#define IDLE_POOL \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }

static Pool pool = IDLE_POOL;
static _Thread_local bool in_background;

/* The mutex is held before and after. */
static void run_next_slice(Loop *loop) {
    unsigned i = loop->taken++;
    for (Loop **link = &pool.open; loop->taken == loop->slices && *link; link = &(*link)->next)
        if (*link == loop) {
            *link = loop->next;
            break;
        }
    pthread_mutex_unlock(&pool.mutex);
    loop->work(loop->context,
               (Slice){loop->count * i / loop->slices, loop->count * (i + 1) / loop->slices, i});
    process_heartbeat();
    pthread_mutex_lock(&pool.mutex);
    if (++loop->finished == loop->slices)
        pthread_cond_broadcast(&pool.finished);
}

static void *help(void *unused) {
    pthread_mutex_lock(&pool.mutex);
    for (;;)
        if (pool.open)
            run_next_slice(pool.open);
        else
            pthread_cond_wait(&pool.offered, &pool.mutex);
    return unused;
}

/* A forked child has none of the threads. */
static void forget_helpers(void) {
    pool = (Pool)IDLE_POOL;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_helpers);
}

void thread_enter_background(void) {
    in_background = true;
#ifdef __linux__ /* elsewhere it would lower the whole process */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
#endif
}

void parallel_for(uint64_t count, void (*work)(void *context, Slice slice), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned slices =
        (unsigned)MIN(MIN(system_cpu_count(), MOST_SLICES), count / SMALLEST_SLICE + 1);
    if (slices == 1 || in_background) {
        work(context, (Slice){.end = count});
        return;
    }
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&pool.mutex);
    for (pthread_t thread; pool.helpers + 1 < slices && !pthread_create(&thread, NULL, help, NULL);
         pool.helpers++)
        pthread_detach(thread);
    Loop loop = {
        .next = pool.open, .work = work, .context = context, .count = count, .slices = slices};
    pool.open = &loop;
    pthread_cond_broadcast(&pool.offered);
    while (loop.taken < slices)
        run_next_slice(&loop);
    while (loop.finished < slices)
        pthread_cond_wait(&pool.finished, &pool.mutex);
    pthread_mutex_unlock(&pool.mutex);
} /* NOLINT(clang-analyzer-core.StackAddressEscape): taking its last slice unlinked the loop */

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
