/* A table of values that are each made once, however many threads ask for them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Memo Memo;

Memo *memo_create(void (*release)(void *value));
void memo_destroy(Memo **memo);

/* Returns the value for `key`, calling `make` if there is none; other callers for the same key
 * wait. A NULL from `make` is not remembered. The table owns the value. Thread-safe. */
void *memo_get(Memo *memo, uint64_t key, void *(*make)(void *context), void *context);

/* Releases every value once there are more than `most`. No other thread may be using the table. */
void memo_trim(Memo *memo, size_t most);
