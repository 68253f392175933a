/* A bundle as constant data. */
#pragma once

#include "api.h"

enum { TILESWEEP_MOST_SETS = 8, TILESWEEP_MOST_BINDINGS = 32 };

/* `buffer` counts the caller's buffers, of which scratch is the last. */
typedef struct {
    uint32_t buffer;
    VkDeviceSize offset, size;
} tilesweep_range;

typedef struct {
    uint32_t set, binding;
    VkDescriptorType type;
    tilesweep_range range;
} tilesweep_binding;

typedef struct {
    const uint32_t *words;
    uint32_t count;
} tilesweep_words;

typedef struct {
    tilesweep_words spirv;
    const char *entry;
    uint32_t workgroup[3];
    uint32_t subgroup; /* the only size at which it is known to be right; 0 for any */
    const tilesweep_binding *bindings;
    uint32_t binding_count;
    tilesweep_words push;
    uint32_t groups[3];
    tilesweep_range indirect; /* of size 0 where `groups` holds */
    bool fresh_uniforms;
} tilesweep_dispatch;

/* A dispatch; or else a copy; or else, with a `from` of size 0, a fill. */
typedef struct {
    const char *name;
    const tilesweep_dispatch *dispatch;
    tilesweep_range from, to;
    uint32_t value;
} tilesweep_pass;

typedef struct {
    tilesweep_range to;
    const uint32_t *words;
} tilesweep_constant;

/* One of the uint32_t members of VkPhysicalDeviceLimits, and the least that it may be. */
typedef struct {
    const char *name;
    uint32_t offset;
    uint64_t least;
} tilesweep_limit;

typedef struct {
    const char *name;
    VkDeviceSize size;
    bool is_input;
} tilesweep_declared;

typedef struct {
    const char *config;
    uint32_t max_n, max_tiles;
    bool fixed;       /* planned for exactly max_n, on a grid of `dims` */
    uint32_t dims[2]; /* zeros unless fixed */

    uint32_t api_version, features;
    VkSubgroupFeatureFlags subgroup_operations;
    const tilesweep_limit *limits;
    uint32_t limit_count;

    const tilesweep_declared *buffers;
    uint32_t buffer_count;
    const tilesweep_constant *constants;
    uint32_t constant_count;
    const tilesweep_pass *passes;
    uint32_t pass_count;
} tilesweep_variant;

/* By rising max_n, and for each, the fastest first. */
static const tilesweep_variant *tilesweep_variants(uint32_t *count);
