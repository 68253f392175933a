/* What a shader may need of a device beyond Vulkan 1.1. */
#pragma once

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
