/* What a device can do, as plain data, and the narrower sets that --limits names. All pure. */
#pragma once

#include "base/texts.h"
#include "shader/features.h"

#define NO_LIMIT (UINT64_C(1) << 52)

typedef struct {
    uint64_t max_workgroup;   /* invocations in all */
    uint64_t max_workgroup_x; /* y has the same limit */
    uint64_t max_workgroup_z;
    uint64_t max_groups, max_groups_yz;
    uint64_t max_shared_bytes, max_binding_bytes, max_uniform_bytes, max_push_bytes;
    uint64_t max_buffer_bytes; /* limits_from_json takes 0 as no limit */
    uint64_t max_storage_buffers, max_uniform_buffers, max_sets;
    uint64_t max_iterations; /* of all of an invocation's loops together */
    uint64_t max_subgroups;  /* in a workgroup whose subgroup size is pinned */
    uint64_t alignment;      /* of a binding's offset */
    uint64_t subgroup_size, min_subgroup, max_subgroup;
    uint64_t spirv_version; /* the newest, as a module's header has it */
    uint64_t features;
    bool cpu;            /* a CPU driver */
    bool browser;        /* bundles are translated to WGSL, and held to WebGPU's rules */
    bool keeps_sources;  /* even for a browser, GLSL and SPIR-V stay as they are; not in JSON */
    bool checks_shaders; /* see ShaderSource.checked */
} Limits;

/* Narrows `limits` by a comma-separated list of `native`, `webgpu`, `webgpu-subgroups`,
 * `vulkan-min` and NAME=VALUE. */
bool limits_narrow(Limits *limits, const char *description, Error *err);

/* A typical desktop GPU, for plans made with no device. */
Limits limits_assumed(void);

/* The `device` table of a plan function. The caller owns it. */
json_t *limits_to_json(const Limits *limits);
Limits limits_from_json(const json_t *object);

Texts feature_names(Arena *arena, uint64_t features);
