#include "measure/rig.h"

#include "base/json.h"
#include "platform/system.h"
#include "script/script.h"

#include <stdlib.h>
#include <string.h>

/* A larger buffer spreads evenly over the cache wherever it lies. */
#define LARGEST_MOVED (256 * KIB)
#define PLACEMENT_STEP (4 * KIB)
enum { GPU_PLACEMENTS = 64, CPU_PLACEMENTS = 4 };

Rig *rig_open(const GpuParams *params, Error *err) {
    Rig *rig = allocate(1, sizeof *rig);
    const char *home = system_home(&rig->arena, err);
    rig->gpu = home ? gpu_open(params, err) : NULL;
    if (!rig->gpu) {
        rig_close(&rig);
        return NULL;
    }
    json_t *folders = arena_json(&rig->arena, json_array());
    json_append_text(folders, arena_format(&rig->arena, "%s/kernels/harness", home));
    json_append_text(folders, arena_format(&rig->arena, "%s/kernels/common", home));
    rig->harness_folders = folders;
    rig->compiler = compiler_create();
    rig->description = arena_json(&rig->arena, json_deep_copy(gpu_description(rig->gpu)));
    rig->limits = limits_from_json(json_object_get(rig->description, "limits"));
    return rig;
}

static void release_buffers(Rig *rig, uint32_t first) {
    for (uint32_t i = first; i < BUNDLE_MOST_BUFFERS; i++)
        gpu_buffer_destroy(rig->gpu, &rig->buffers[i]);
    for (uint32_t i = first; i < SCENE_MOST_BUFFERS; i++)
        gpu_buffer_destroy(rig->gpu, &rig->decoys[i]);
}

void rig_close(Rig **handle) {
    Rig *rig = *handle;
    if (!rig)
        return;
    release_buffers(rig, 0);
    fixture_destroy(rig, &rig->evictor);
    fixture_destroy(rig, &rig->canary);
    gpu_close(&rig->gpu);
    compiler_destroy(&rig->compiler);
    arena_free(&rig->arena);
    free(rig);
    *handle = NULL;
}

uint64_t rig_placement_stride(BufferRole role, uint64_t bytes) {
    bool moves = (role == ROLE_OUTPUT || role == ROLE_SCRATCH) && bytes <= LARGEST_MOVED;
    return moves ? divide_up(bytes, PLACEMENT_STEP) * PLACEMENT_STEP : 0;
}

uint32_t rig_placements(const Rig *rig) {
    return rig->limits.cpu ? CPU_PLACEMENTS : GPU_PLACEMENTS;
}

static uint64_t room_for(const Rig *rig, BufferRole role, uint64_t bytes) {
    return MAX(bytes, rig_placement_stride(role, bytes) * rig_placements(rig));
}

static bool load_scene(Rig *rig, const Scene *scene, Error *err) {
    rig->upload_us = 0;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (!gpu_buffer_reserve(rig->gpu, &rig->buffers[i],
                                room_for(rig, buffer->role, buffer->bytes), buffer->on_host, err))
            return false;
        if (buffer->role != ROLE_INPUT) {
            gpu_buffer_destroy(rig->gpu, &rig->decoys[i]);
            continue;
        }
        if (!gpu_buffer_reserve(rig->gpu, &rig->decoys[i], buffer->bytes, buffer->on_host, err) ||
            !gpu_write(rig->gpu, rig->decoys[i], scene->decoy->buffers[i].data, buffer->bytes, err))
            return false;
        double start = system_now();
        if (!gpu_write(rig->gpu, rig->buffers[i], buffer->data, buffer->bytes, err))
            return false;
        rig->upload_us += (system_now() - start) * 1e6;
    }
    rig->loaded = scene;
    return true;
}

static bool load_own(Rig *rig, const BundleBuffer *buffer, GpuBuffer **slot, Error *err) {
    return gpu_buffer_reserve(rig->gpu, slot, room_for(rig, buffer->role, buffer->bytes), false,
                              err) &&
           (!buffer->words || gpu_write(rig->gpu, *slot, buffer->words, buffer->bytes, err));
}

static bool try_load(Rig *rig, const Scene *scene, const Bundle *bundle, Error *err) {
    bool ok = rig->loaded == scene || load_scene(rig, scene, err);
    for (uint32_t i = scene->buffer_count; ok && i < bundle->buffer_count; i++)
        ok = load_own(rig, &bundle->buffers[i], &rig->buffers[i], err);
    return ok;
}

bool rig_load(Rig *rig, const Scene *scene, const Bundle *bundle, Error *err) {
    enum { SPARE_SLOTS = 4 };
    release_buffers(rig, bundle->buffer_count + (rig->loaded == scene ? SPARE_SLOTS : 0));
    if (try_load(rig, scene, bundle, err))
        return true;
    if (err->kind != ERROR_UNSUPPORTED)
        return false;
    /* Buffers kept from earlier plans may be what is in the way. */
    release_buffers(rig, 0);
    rig->loaded = NULL;
    return try_load(rig, scene, bundle, err);
}

bool rig_plan(Rig *rig, const char *function, json_t *job, const Scene *scene, Bundle *bundle,
              Error *err) {
    Arena *arena = &bundle->arena;
    const json_t *arguments =
        arena_json(arena, json_pack("[o, o]", job, limits_to_json(&rig->limits)));
    const char *path =
        arena_format(arena, "%s/fixtures.lua", json_text_at(rig->harness_folders, 0));
    ScriptCall call = {.path = path,
                       .folders = rig->harness_folders,
                       .function = function,
                       .arguments = arguments};
    const json_t *table = script_run(arena, &call, err);
    return table && scene_read_plan(scene, table, rig->harness_folders, bundle, err) &&
           bundle_compile(bundle, rig->compiler, &rig->limits, err);
}

bool fixture_create(Rig *rig, const char *function, json_t *job, Fixture *fixture, Error *err) {
    bool ok = rig_plan(rig, function, job, NULL, &fixture->bundle, err);
    for (uint32_t i = 0; ok && i < fixture->bundle.buffer_count; i++) {
        const BundleBuffer *buffer = &fixture->bundle.buffers[i];
        ok = load_own(rig, buffer, &fixture->buffers[i], err) &&
             gpu_fill(rig->gpu, &(GpuFill){fixture->buffers[i], buffer->bytes, POISON}, 1, err);
    }
    if (ok)
        fixture->program = program_create(
            rig->gpu, &(ProgramParams){&fixture->bundle, fixture->buffers, .lasting = true}, err);
    return fixture->program || FAIL_IN(err, "the harness's '%s' kernel", function);
}

void fixture_destroy(Rig *rig, Fixture *fixture) {
    program_destroy(&fixture->program);
    for (size_t i = 0; i < COUNT_OF(fixture->buffers); i++)
        gpu_buffer_destroy(rig->gpu, &fixture->buffers[i]);
    bundle_free(&fixture->bundle);
}
