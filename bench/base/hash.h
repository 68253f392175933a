/* Content hashes, and random numbers that are the same on every machine. All pure. */
#pragma once

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

/* Each folds more content into `hash`, which starts at 0. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, hash);
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    return hash_bytes(hash, &word, sizeof word);
}

/* Output `index` of SplitMix64 (Steele, Lea and Flood), so that threads can draw in any order. */
static inline uint64_t random_at(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* The low 24 bits as an exact float in [0, 1). */
static inline float random_unit(uint64_t bits) {
    return (float)(bits & 0xffffff) * 0x1p-24F;
}
