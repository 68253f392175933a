/* Threads, locks and a parallel loop. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Lock Lock;
Lock *lock_create(void);
void lock_destroy(Lock **lock);
void lock_take(Lock *lock);
void lock_release(Lock *lock);

typedef struct Thread Thread;

/* Where no thread can be had, does the work at once and returns NULL. */
Thread *thread_start(void (*work)(void *context), void *context);
/* Accepts a NULL thread, and clears the handle. */
void thread_join(Thread **thread);
/* False if the work outlasts `seconds`. The thread then runs on, and its context must stay alive.
 */
bool thread_run_within(void (*work)(void *context), void *context, double seconds);

/* From now on the calling thread gives way to others, and runs its parallel loops alone. */
void thread_enter_background(void);

enum { MOST_SLICES = 32 };

typedef struct {
    uint64_t begin, end;
    unsigned index; /* below MOST_SLICES, ascending with `begin` */
} Slice;

/* Cuts [0, count) into contiguous slices and returns when `work` has run on each. */
void parallel_for(uint64_t count, void (*work)(void *context, Slice slice), void *context);
void parallel_copy(void *to, const void *from, uint64_t bytes);
bool parallel_equal(const void *a, const void *b, uint64_t bytes);
