/* tilesweep devices */
#include "base/json.h"
#include "cli/commands.h"
#include "run/run.h"

#include <inttypes.h>
#include <string.h>

static void print_device(const json_t *device) {
    const json_t *limits = json_object_get(device, "limits");
    const char *type = json_get_text(device, "type");
    bool is_vulkan = json_object_get(device, "index");
    if (is_vulkan)
        printf("%" PRIu64 ": ", json_get_count(device, "index"));
    printf("%s (%s)\n   %s", json_get_text(device, "name"),
           strcmp(type, "cpu") == 0 ? "CPU driver" : type, json_get_text(device, "driver"));
    if (is_vulkan)
        printf(", Vulkan %s, %.1f GiB", json_get_text(device, "api"),
               (double)json_get_count(device, "memory_bytes") / (double)GIB);
    putchar('\n');
    if (!limits) {
        printf("   cannot be used: %s\n", json_get_text(device, "unusable"));
        return;
    }
    printf("   workgroups of up to %" PRIu64 ", subgroups of %" PRIu64 "%s, %" PRIu64
           " KiB shared, bindings of up to %" PRIu64 " MiB\n",
           json_get_count(limits, "max_workgroup"), json_get_count(limits, "subgroup_size"),
           json_is_true(json_object_get(limits, "subgroup_ops")) ? ""
                                                                 : " (without their operations)",
           json_get_count(limits, "max_shared_bytes") / KIB,
           json_get_count(limits, "max_binding_bytes") / MIB);
    if (json_object_get(device, "warning"))
        printf("   %s\n", json_get_text(device, "warning"));
}

bool command_devices(const Options *options, Error *err) {
    const json_t *devices = run_list_devices(
        options->arena, &(DeviceParams){.name = options->device, .timeout_s = options->timeout},
        err);
    if (!devices)
        return false;
    bool usable = false;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        usable |= !json_object_get(json_array_get(devices, i), "unusable");
        if (!options->json)
            print_device(json_array_get(devices, i));
    }
    if (options->json)
        json_print(devices);
    return usable ||
           FAIL(err, ERROR_NO_DEVICE, "no usable device: install a driver for Vulkan 1.1 or later");
}
