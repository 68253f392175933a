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
    bool cold;            /* its samples will be */
    bool detailed;        /* each pass's time is wanted, even where that is slow */
    const char *program;  /* a peer's: its path, or what `pack` has made */
    const json_t *tune;
    Texts settings; /* NAME=VALUE arguments for a peer */
} RunnerParams;

struct Device {
    Arena arena;
    json_t *description; /* as `devices --json` prints it */
    Limits limits;
    DeviceAbility ability;
    bool host_clock; /* it has no timestamps, and times on the host */

    Runner *(*runner)(Device *device, const RunnerParams *params, Error *err);
    /* The rest are optional. */
    /* Builds a bundle's pipelines ahead of use. Any thread may call it. */
    bool (*prepare)(Device *device, const Bundle *bundle, bool robust, Error *err);
    /* A JavaScript peer with all that it imports; the device keeps it. Any thread may call it. */
    const char *(*pack)(Device *device, const char *path, Error *err);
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
    /* It is reached through a bridge, whose socket BRIDGE_VARIABLE names, and the user may close it
     * and open it again at any time. */
    bool is_page;
    /* Optional: shows its user how the run is going. Called in the supervising process. */
    void (*show)(json_t *news);
} DeviceKind;

#define BRIDGE_VARIABLE "TILESWEEP_BRIDGE"

extern const DeviceKind VULKAN_DEVICES, HOST_DEVICES, SIMULATOR_DEVICES, CHROMIUM_DEVICES,
    DAWN_DEVICES, BROWSER_DEVICES;
/* Never named by --device: it runs each peer beside the device that is. */
Device *peer_device_open(void);

const DeviceKind *device_kind(const char *name);
/* Accepts a NULL device, and clears the handle. */
void device_close(Device **device);
/* Sets the limits, in the description too. */
void device_set_limits(Device *device, Limits limits);
