#include "device/device.h"

#include <stdlib.h>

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
