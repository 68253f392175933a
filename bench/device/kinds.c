/* The kinds of device that --device can name. */
#include "device/device.h"

#include <string.h>

static const DeviceKind *const NAMED_KINDS[] = {&HOST_DEVICES, &SIMULATOR_DEVICES,
                                                &CHROMIUM_DEVICES, &DAWN_DEVICES, &BROWSER_DEVICES};

const DeviceKind *device_kind(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(NAMED_KINDS); i++) {
        size_t length = strlen(NAMED_KINDS[i]->name);
        if (strcspn(name, ":") == length && strncasecmp(name, NAMED_KINDS[i]->name, length) == 0)
            return NAMED_KINDS[i];
    }
    return &VULKAN_DEVICES;
}
