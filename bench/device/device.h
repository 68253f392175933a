/* The function table that all devices share. One thread uses a device, except where a function says
 * otherwise. After ERROR_LOST neither it nor its runners may be called again, not even to destroy
 * them. To add a kind of device, write its DeviceKind and list it in kinds.c. */
#pragma once

#include "base/texts.h"
#include "device/runner.h"

typedef struct Device Device;

/* What a device does with a bundle. Each includes those before it. */
typedef enum { DEVICE_DECLINES, DEVICE_COMPILES, DEVICE_RUNS, DEVICE_TIMES } DeviceAbility;

/* All of it outlives the runner. */
typedef struct {
    /* NULL for a gauge: one of the harness's own bundles, whose buffers are all its own. Gauges may
     * exist at any time, beside at most one runner with a scene. */
    const Scene *scene;
    const Bundle *bundle; /* compiled; NULL for the problem's own loop and for a peer */
    bool robust;          /* keeps robust buffer access on while sampling */
    const char *program;  /* a peer's */
    Texts settings;       /* NAME=VALUE arguments for a peer */
} RunnerParams;

struct Device {
    Arena arena;
    json_t *description; /* as `devices --json` prints it */
    Limits limits;
    DeviceAbility ability;

    Runner *(*runner)(Device *device, const RunnerParams *params, Error *err);
    /* The rest are optional. */
    /* Builds a bundle's pipelines ahead of use. Any thread may call it. */
    bool (*prepare)(Device *device, const Bundle *bundle, bool robust, Error *err);
    /* The driver's own figures for a prepared pass, by name. The caller owns them. */
    json_t *(*statistics)(Device *device, const Pass *pass, bool robust);
    /* The inputs that it holds of the last scene must not be used again. */
    void (*forget)(Device *device);
    /* Frees pipelines if there are many. Nothing is being prepared, and only gauges exist. */
    void (*trim)(Device *device);
    /* Releases all but the arena and the device's own memory, which is from `allocate`. */
    void (*close)(Device *device);
};

typedef struct {
    const char *name; /* as --device gives it; NULL for the best GPU */
    bool validate;    /* with the API's validation, whose messages fail the next call */
    double timeout_s; /* a submission that takes longer loses the device */
} DeviceParams;

typedef struct {
    const char *name; /* that --device gives, before any colon; NULL for the default kind */
    Device *(*open)(const DeviceParams *params, Error *err);
    /* Optional: a description of each, with `unusable` and the reason where it cannot be used. */
    json_t *(*list)(Error *err);
    const char *hint; /* optional: what to install when there is none */
} DeviceKind;

extern const DeviceKind VULKAN_DEVICES, HOST_DEVICES;
/* Never named by --device: it runs each peer beside the device that is. */
Device *peer_device_open(void);

const DeviceKind *device_kind(const char *name);
/* Accepts a NULL device, and clears the handle. */
void device_close(Device **device);
/* Sets the limits, in the description too. */
void device_set_limits(Device *device, Limits limits);
