/* What a WebGPU adapter says of itself, as a device's description and limits. */
#include "device/webgpu/device.h"

#include "base/hash.h"
#include "base/json.h"

#include <inttypes.h>
#include <string.h>

/* WebGPU hides the size of memory. These set the sizes of the evictor and the copies. */
#define DESKTOP_MEMORY (2 * GIB)
#define MOBILE_MEMORY (512 * MIB)
enum { MOST_NAME_BYTES = 100, MOST_PROBE_READINGS = 256 };

static uint64_t limit_of(const json_t *object, const char *name) {
    uint64_t value;
    return json_whole(json_object_get(object, name), NO_LIMIT, &value) ? MAX(value, 1) : 1;
}

static Limits read_limits(Arena *arena, const json_t *reply) {
    const json_t *given = json_object_get(reply, "limits");
    const json_t *sizes = json_object_get(reply, "subgroups");
    Texts features = texts_from_json(arena, json_object_get(reply, "features"));
    Limits limits = limits_assumed();
    limits.max_workgroup = limit_of(given, "maxComputeInvocationsPerWorkgroup");
    limits.max_workgroup_x = MIN(limit_of(given, "maxComputeWorkgroupSizeX"),
                                 limit_of(given, "maxComputeWorkgroupSizeY"));
    limits.max_workgroup_z = limit_of(given, "maxComputeWorkgroupSizeZ");
    limits.max_groups = limits.max_groups_yz = limit_of(given, "maxComputeWorkgroupsPerDimension");
    limits.max_shared_bytes = limit_of(given, "maxComputeWorkgroupStorageSize");
    limits.max_binding_bytes = limit_of(given, "maxStorageBufferBindingSize");
    limits.max_buffer_bytes = limit_of(given, "maxBufferSize");
    limits.max_uniform_bytes = limit_of(given, "maxUniformBufferBindingSize");
    limits.max_storage_buffers = limit_of(given, "maxStorageBuffersPerShaderStage");
    limits.max_uniform_buffers = limit_of(given, "maxUniformBuffersPerShaderStage");
    limits.max_sets = limit_of(given, "maxBindGroups");
    limits.min_subgroup = limit_of(sizes, "least");
    limits.subgroup_size = limits.max_subgroup = limit_of(sizes, "most");
    limits.max_subgroups = limits.max_workgroup / limits.min_subgroup;
    /* A pipeline cannot ask for a subgroup size, so it is known only where there is one. */
    bool certain = texts_has(features, "subgroups") && texts_has(features, "subgroup_id") &&
                   limits.min_subgroup == limits.max_subgroup;
    limits.features = (certain ? FEATURES_SUBGROUP & ~(unsigned)FEATURE_SUBGROUP_CLUSTERED : 0) |
                      (texts_has(features, "shader-f16") ? FEATURE_FLOAT16 | FEATURE_STORAGE16 : 0);
    limits.browser = true;
    return limits;
}

static Clock read_clock(const json_t *probe) {
    const json_t *readings = json_object_get(probe, "ns");
    double ns[MOST_PROBE_READINGS];
    size_t count = MIN(json_array_size(readings), COUNT_OF(ns));
    for (size_t i = 0; i < count; i++)
        ns[i] = json_number_value(json_array_get(readings, i));
    return clock_detect(ns, count, json_get_number(probe, "host_step_us"));
}

static json_t *read_adapter(Arena *arena, const json_t *given) {
    static const char *const KEYS[] = {"vendor", "architecture", "device", "description"};
    json_t *adapter = json_object();
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        json_set_text(adapter, KEYS[i], link_text(arena, given, KEYS[i], MOST_NAME_BYTES));
    return adapter;
}

/* Dawn has the model in `device` and the driver in `description`. A browser has the model in
 * `description`, or keeps it to itself. */
static void name_device(Arena *arena, json_t *out, const json_t *adapter) {
    const char *model = json_get_text(adapter, "device"), *browser = json_get_text(out, "browser");
    const char *description = json_get_text(adapter, "description");
    const char *family = arena_format(arena, "%s %s", json_get_text(adapter, "vendor"),
                                      json_get_text(adapter, "architecture"));
    family = texts_join(arena, texts_split(arena, family, ' '), " ");
    bool has_driver = *model && strncmp(model, "0x", 2) != 0 && *description;
    const char *name = has_driver ? model : *description ? description : family;
    json_set_text(out, "name", *name ? name : "an unnamed adapter");
    json_set_text(out, "driver",
                  has_driver ? arena_format(arena, "%s, %s", browser, description) : browser);
}

static void describe_clock(Arena *arena, json_t *out, Clock clock) {
    json_set_text(out, "clock", clock.on_host ? "host" : "device");
    json_set_number(out, "timestamp_period_ns", clock.step_us * 1e3);
    if (clock.on_host)
        json_set_text(out, "warning",
                      "it has no usable timestamps, so batches of runs are timed on the host's "
                      "clock, with the cost of submitting their commands");
    else if (clock.step_us > COARSE_STEP_US)
        json_set_text(
            out, "warning",
            arena_format(arena,
                         "its timestamps move in steps of %.0f us, so batches of runs are "
                         "timed, which takes longer; in Chrome, turn on "
                         "chrome://flags/#enable-webgpu-developer-features",
                         clock.step_us));
}

void webgpu_describe(WebgpuDevice *device, const json_t *reply) {
    Arena *arena = &device->base.arena;
    json_t *out = device->base.description = arena_json(arena, json_object());
    json_t *adapter = read_adapter(arena, json_object_get(reply, "adapter"));
    json_set_text(out, "kind", "webgpu");
    json_set_text(out, "browser", link_text(arena, reply, "browser", MOST_NAME_BYTES));
    json_object_set_new(out, "adapter", adapter);
    name_device(arena, out, adapter);
    const char *name = json_get_text(out, "name");
    Limits limits = read_limits(arena, reply);
    limits.cpu = json_is_true(json_object_get(reply, "fallback")) ||
                 strcasestr(name, "swiftshader") || strcasestr(name, "llvmpipe");
    device->clock = read_clock(json_object_get(reply, "clock"));
    device->base.host_clock = device->clock.on_host;
    json_set_text(out, "type", limits.cpu ? "cpu" : "other");
    json_object_set_new(out, "uuid",
                        json_sprintf("%016" PRIx64 "%016" PRIx64, hash_text(0, name),
                                     hash_text(0, json_get_text(out, "driver"))));
    bool mobile = json_is_true(json_object_get(reply, "mobile"));
    json_set_count(out, "memory_bytes", mobile ? MOBILE_MEMORY : DESKTOP_MEMORY);
    describe_clock(arena, out, device->clock);
    device_set_limits(&device->base, limits);
}
