/* Compiled shaders and pipelines on disk, by a hash of their content. A damaged entry is a miss,
 * and a cache that cannot be written is only slower. Safe across threads and processes. */
#pragma once

#include "base/arena.h"

const void *cache_load(Arena *arena, const char *kind, uint64_t key, size_t *size);
void cache_store(const char *kind, uint64_t key, const void *bytes, size_t size);
