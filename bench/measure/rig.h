/* An open device with what every measurement shares: a compiler, the buffers of the current scene,
 * the cache evictor and the canary. For one thread. */
#pragma once

#include "device/vulkan/gpu.h"
#include "measure/sampler.h"
#include "problem/problem.h"

/* One of the harness's own plans, from kernels/harness/, with buffers to itself. */
typedef struct {
    Bundle bundle;
    GpuBuffer *buffers[SCENE_MOST_BUFFERS];
    Program *program;
} Fixture;

typedef struct {
    Arena arena;
    Gpu *gpu;
    Compiler *compiler;
    const json_t *harness_folders;
    json_t *description; /* the device's, corrected by rig_probe */
    Limits limits;

    /* Set by rig_calibrate. */
    Fixture evictor, canary;
    uint64_t evict_bytes;
    double evict_s;
    Steady steady;
    json_t *calibration;

    /* Indexed as a plan's buffers are, and kept from plan to plan. */
    GpuBuffer *buffers[BUNDLE_MOST_BUFFERS];
    GpuBuffer *decoys[SCENE_MOST_BUFFERS];
    const Scene *loaded; /* whose inputs they hold; set to NULL to have them uploaded again */
    double upload_us;
} Rig;

Rig *rig_open(const GpuParams *params, Error *err);
void rig_close(Rig **handle);

/* Tests what drivers get wrong about themselves: the subgroup size, and whether long loops end
 * early. Corrects `limits` and `description`. */
bool rig_probe(Rig *rig, Error *err);

/* Brings the device to its steady state and measures its fixed costs. Needed before any timing. */
bool rig_calibrate(Rig *rig, Error *err);

/* Where a small table lies decides which of the cache's slices its atomics queue on, and moves a
 * time by up to 10%. So each small output or scratch buffer has room for several placements, which
 * samples take in turn. This is the distance between them: 0 for a buffer that stays in one place.
 */
uint64_t rig_placement_stride(BufferRole role, uint64_t bytes);
uint32_t rig_placements(const Rig *rig);

/* Puts the scene's inputs and its decoy's on the device, unless they are there, and makes room for
 * the plan's other buffers. */
bool rig_load(Rig *rig, const Scene *scene, const Bundle *bundle, Error *err);

/* Calls `function` of kernels/harness/fixtures.lua with `job`, which it takes over, and compiles
 * the plan. A fixture starts zeroed and needs fixture_destroy even after a failure. */
bool rig_plan(Rig *rig, const char *function, json_t *job, const Scene *scene, Bundle *bundle,
              Error *err);
bool fixture_create(Rig *rig, const char *function, json_t *job, Fixture *fixture, Error *err);
void fixture_destroy(Rig *rig, Fixture *fixture);
