/* The Vulkan calls behind the device. They run checked bundles, and know no problem and no method.
 * One thread uses a Gpu, except where a function says otherwise. */
#pragma once

#include "device/device.h"

typedef struct Gpu Gpu;
typedef struct GpuBuffer GpuBuffer;
typedef struct Program Program;

/* A description of each device: index, name, type, driver, api, uuid, memory_bytes, limits, and
 * `unusable`, with the reason, where it cannot be used. The caller owns the list. */
json_t *gpu_list(Error *err);

Gpu *gpu_open(const DeviceParams *params, Error *err);
void gpu_close(Gpu **handle);
const json_t *gpu_description(const Gpu *gpu);
/* Whether pipelines can be made without robust buffer access. */
bool gpu_can_relax(const Gpu *gpu);
/* Mesa can pose as an AMD GPU that is not there. Only gpu_prepare and gpu_statistics work on it. */
bool gpu_only_compiles(const Gpu *gpu);

/* Makes `*buffer`, which may be NULL, hold at least `bytes`, keeping it where it suits. Running out
 * of memory is ERROR_UNSUPPORTED. */
bool gpu_buffer_reserve(Gpu *gpu, GpuBuffer **buffer, uint64_t bytes, bool on_host, Error *err);
void gpu_buffer_destroy(Gpu *gpu, GpuBuffer **buffer);
/* Only for a buffer on the host. */
void *gpu_buffer_memory(const GpuBuffer *buffer);

/* Each covers `bytes` of a buffer, from its start or from `offset`, and returns when it is done. */
bool gpu_write(Gpu *gpu, GpuBuffer *buffer, const void *from, uint64_t bytes, Error *err);
bool gpu_compare(Gpu *gpu, GpuBuffer *buffer, const void *with, uint64_t bytes, bool *same,
                 Error *err);

bool gpu_read(Gpu *gpu, GpuBuffer *buffer, uint64_t offset, void *to, uint64_t bytes, Error *err);

typedef struct {
    GpuBuffer *buffer;
    uint64_t bytes;
    uint32_t word;
} GpuFill;

bool gpu_fill(Gpu *gpu, const GpuFill *fills, uint32_t count, Error *err);

/* Builds a bundle's pipelines ahead of use. Any thread may call this. */
bool gpu_prepare(Gpu *gpu, const Bundle *bundle, bool robust, Error *err);
/* The driver's own figures for a pass, by name; empty where it offers none. The caller owns it. */
json_t *gpu_statistics(Gpu *gpu, const Pass *pass, bool robust);
/* Destroys all pipelines if there are many. No Program may exist that is run afterwards, other than
 * one made with `lasting`. */
void gpu_trim(Gpu *gpu);

/* Where the copies of a buffer lie within its GpuBuffer. */
typedef struct {
    uint64_t stride;
    uint32_t count; /* a power of two */
} Copies;

/* Neighbours share a page and its luck, so even a few placements in a row lie far apart. */
static inline uint64_t copy_offset(Copies copies, uint32_t placement) {
    enum { LEAP = 9 };
    return placement * LEAP % copies.count * copies.stride;
}

typedef struct {
    const Bundle *bundle;      /* compiled, and outliving the program */
    GpuBuffer *const *buffers; /* one for each of the bundle's */
    bool robust, lasting;
    /* Optional, for each buffer; timing can choose from `placements` among them. */
    const Copies *copies;
    uint32_t placements;
} ProgramParams;

Program *program_create(Gpu *gpu, const ProgramParams *params, Error *err);
void program_destroy(Program **program);

/* Runs the bundle once, with a submission for each pass, since its cost is not yet known. */
bool program_run(Program *program, Error *err);

/* Copies each buffer's first copy to its others. */
bool program_replicate(Program *program, Error *err);

/* Content that is written to a small buffer before each sample, one frame after another. */
typedef struct {
    GpuBuffer *buffer;
    const void *content;
    uint64_t bytes;
    uint32_t count, first;
} Frames;

typedef struct {
    uint32_t samples;
    bool per_pass;         /* a time for each pass of each sample, not one for the sample */
    bool warm_up;          /* an untimed run comes first */
    const Program *before; /* runs, untimed, before each sample */
    const Frames *frames;  /* optional */
    /* Sample k uses placement first_placement + k * placement_step, modulo their number. */
    uint32_t first_placement, placement_step;
} TimingParams;

/* Times samples in one submission. Times that cannot be right are ERROR_FAILED, with the cause.
 * `span` may be NULL. */
bool program_time(Program *program, const TimingParams *params, double *us, BatchSpan *span,
                  Error *err);

/* For timing on the host: records the bundle, so that program_submit only submits and waits.
 * Nothing else may run on the device between the two. */
bool program_record(Program *program, Error *err);
bool program_submit(Program *program, Error *err);
