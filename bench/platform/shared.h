/* Memory that another process can map too, given its file. It has no name, so nothing is left
 * behind by a crash. Failures are ERROR_UNSUPPORTED. */
#pragma once

#include "base/arena.h"

typedef struct {
    int file;
    char *bytes;
    uint64_t size;
} SharedMemory;

/* Zeroed. The size must not be 0. */
SharedMemory *shared_create(uint64_t size, Error *err);
/* Keeps the content, and may move `bytes`. */
bool shared_grow(SharedMemory *memory, uint64_t size, Error *err);
/* Accepts NULL, and clears the handle. */
void shared_destroy(SharedMemory **memory);
