/* What a device can do, as plain data, and the narrower sets that --limits names. All pure. */
#pragma once

#include "base/arena.h"

/* The subgroup features have the values of VkSubgroupFeatureFlagBits. */
typedef enum {
    FEATURE_SUBGROUP_BASIC = 1 << 0,
    FEATURE_SUBGROUP_VOTE = 1 << 1,
    FEATURE_SUBGROUP_ARITHMETIC = 1 << 2,
    FEATURE_SUBGROUP_BALLOT = 1 << 3,
    FEATURE_SUBGROUP_SHUFFLE = 1 << 4,
    FEATURE_SUBGROUP_SHUFFLE_RELATIVE = 1 << 5,
    FEATURE_SUBGROUP_CLUSTERED = 1 << 6,
    FEATURE_SUBGROUP_QUAD = 1 << 7,
    FEATURE_INT16 = 1 << 8,
    FEATURE_INT64 = 1 << 9,
    FEATURE_FLOAT64 = 1 << 10,
    FEATURE_STORAGE16 = 1 << 11,
    FEATURE_FLOAT16 = 1 << 12,
    FEATURE_INT8 = 1 << 13,
    FEATURE_STORAGE8 = 1 << 14,
    FEATURE_INT64_ATOMICS = 1 << 15,
    FEATURE_MEMORY_MODEL = 1 << 16,
} Feature;

#define FEATURES_SUBGROUP 0xffU
#define SPIRV_1(minor) (0x10000U | (minor) << 8)
#define NO_LIMIT (UINT64_C(1) << 52)

typedef struct {
    uint64_t max_workgroup;   /* invocations in all */
    uint64_t max_workgroup_x; /* y has the same limit */
    uint64_t max_workgroup_z;
    uint64_t max_groups, max_groups_yz;
    uint64_t max_shared_bytes, max_binding_bytes, max_uniform_bytes, max_push_bytes;
    uint64_t max_storage_buffers, max_uniform_buffers, max_sets;
    uint64_t max_iterations; /* of all of an invocation's loops together */
    uint64_t max_subgroups;  /* in a workgroup whose subgroup size is pinned */
    uint64_t alignment;      /* of a binding's offset */
    uint64_t subgroup_size, min_subgroup, max_subgroup;
    uint64_t spirv_version; /* the newest, as a module's header has it */
    uint64_t features;
    bool cpu;     /* a CPU driver */
    bool browser; /* a plan in WGSL is held to bundle_fits_browser */
} Limits;

/* Narrows `limits` by a comma-separated list of `native`, `webgpu`, `vulkan-min` and NAME=VALUE. */
bool limits_narrow(Limits *limits, const char *description, Error *err);

/* A typical desktop GPU, for plans made with no device. */
Limits limits_assumed(void);

/* The `device` table of a plan function. The caller owns it. */
json_t *limits_to_json(const Limits *limits);
Limits limits_from_json(const json_t *object);

json_t *feature_names(Arena *arena, uint64_t features);
