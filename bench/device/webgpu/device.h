/* A WebGPU device: runtime/js/device, in a page or in Node, at the other end of a link. */
#pragma once

#include "cache/memo.h"
#include "device/device.h"
#include "device/webgpu/clock.h"
#include "device/webgpu/link.h"

typedef struct {
    Device base;
    Link link;
    Clock clock;
    const char *folder; /* runtime/js */
    Memo *packed;       /* JavaScript peers' code */
    uint32_t last_id;   /* of a runner */
    /* Whose inputs the other end keeps, and which of the two its buffers hold. */
    const Scene *scene, *variant, *loaded;
    double upload_us;
} WebgpuDevice;

/* Sets the description, the limits and the clock from the reply to "describe". */
void webgpu_describe(WebgpuDevice *device, const json_t *reply);
Runner *webgpu_runner(Device *base, const RunnerParams *params, Error *err);
