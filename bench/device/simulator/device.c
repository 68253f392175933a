#include "base/text.h"
#include "base/version.h"
#include "device/simulator.h"
#include "device/simulator/code.h"
#include "platform/system.h"

#include <string.h>

enum { MOST_MEBI_INVOCATIONS = 8, MOST_MIB = 16 };

bool simulator_fits(const Bundle *bundle, uint64_t invocations, uint64_t bytes) {
    double sum = 0;
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++) {
        double product = pass->shader && !pass->is_indirect;
        for (size_t axis = 0; pass->shader && axis < 3; axis++)
            product *= (double)pass->groups[axis] * pass->shader->workgroup[axis];
        sum += product;
    }
    return sum <= (double)invocations &&
           bundle_bytes(bundle, ROLE_INPUT) + bundle_bytes(bundle, ROLE_OUTPUT) <= bytes;
}

static Runner *create_runner(Device *device, const RunnerParams *params, Error *err) {
    if (!simulator_fits(params->bundle, MOST_MEBI_INVOCATIONS * MIB, MOST_MIB * MIB)) {
        error_set(err, ERROR_UNSUPPORTED,
                  "the simulator takes jobs of up to %dM invocations and %d MiB; try -a n=10K",
                  MOST_MEBI_INVOCATIONS, MOST_MIB);
        return NULL;
    }
    return simulator_runner(params->scene, params->bundle, &device->limits, err);
}

static Device *open_device(const DeviceParams *params, Error *err) {
    const char *given = strchr(params->name, ':');
    uint64_t size = USUAL_SUBGROUP;
    if (given && (!text_to_count(given + 1, MOST_SUBGROUP, &size, err) || size < LEAST_SUBGROUP ||
                  size & (size - 1))) {
        error_set(err, ERROR_USAGE,
                  "--device %s: the subgroup size must be 4, 8, 16, 32, 64 or 128", params->name);
        return NULL;
    }
    Device *device = allocate(1, sizeof *device);
    device->ability = DEVICE_RUNS;
    device->runner = create_runner;
    device->description =
        arena_json(&device->arena,
                   json_pack("{s:s, s:s, s:s, s:s, s:s, s:I}", "kind", "simulator", "name",
                             arena_format(&device->arena, "simulator, subgroup %u", (unsigned)size),
                             "type", "other", "driver", "tilesweep " TILESWEEP_VERSION, "uuid",
                             "00000000000000000000000000000000", "memory_bytes",
                             (json_int_t)system_memory_bytes()));
    Limits limits = limits_assumed();
    limits.subgroup_size = limits.min_subgroup = limits.max_subgroup = size;
    limits.max_subgroups = limits.max_workgroup / size;
    limits.features = FEATURES_SUBGROUP | FEATURE_INT8 | FEATURE_INT16 | FEATURE_INT64 |
                      FEATURE_FLOAT16 | FEATURE_FLOAT64 | FEATURE_STORAGE8 | FEATURE_STORAGE16 |
                      FEATURE_INT64_ATOMICS | FEATURE_MEMORY_MODEL;
    limits.checks_shaders = true;
    device_set_limits(device, limits);
    return device;
}

const DeviceKind SIMULATOR_DEVICES = {.name = "sim", .open = open_device};
