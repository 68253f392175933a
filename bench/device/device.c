#include "device/device.h"

#include <stdlib.h>
#include <string.h>

static const DeviceKind *const NAMED_KINDS[] = {&HOST_DEVICES};

const DeviceKind *device_kind(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(NAMED_KINDS); i++) {
        size_t length = strlen(NAMED_KINDS[i]->name);
        if (strcspn(name, ":") == length && strncasecmp(name, NAMED_KINDS[i]->name, length) == 0)
            return NAMED_KINDS[i];
    }
    return &VULKAN_DEVICES;
}

void device_close(Device **device) {
    if (!*device)
        return;
    if ((*device)->close)
        (*device)->close(*device);
    arena_free(&(*device)->arena);
    free(*device);
    *device = NULL;
}

void device_set_limits(Device *device, Limits limits) {
    device->limits = limits;
    json_object_set_new(device->description, "limits", limits_to_json(&limits));
}
