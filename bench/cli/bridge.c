#include "cli/bridge.h"

#include "cli/python.h"
#include "device/device.h"
#include "platform/system.h"

#include <limits.h>
#include <string.h>

bool bridge_start(const Options *options, Piped *bridge, Error *err) {
    Arena *arena = options->arena;
    const char *const given[][2] = {
        {"listen", options->listen}, {"certificate", options->certificate}, {"key", options->key}};
    Texts arguments = {0};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i][1])
            LIST_ADD(arena, arguments, arena_format(arena, "--%s=%s", given[i][0], given[i][1]));
    const DeviceKind *kind = device_kind(options->device);
    if (!kind->is_page)
        return !arguments.count ||
               FAIL(err, ERROR_USAGE, "%s goes with --device browser", arguments.items[0]);
    if (system_variable(BRIDGE_VARIABLE))
        return true;
    LIST_ADD(arena, arguments, arena_format(arena, "--device=%s", options->device));
    char path[PATH_MAX];
    if (!python_start(arena, "tilesweep.browser", arguments, bridge, err))
        return false;
    if (!fgets(path, sizeof path, bridge->output))
        return FAIL(err, ERROR_USAGE, "cannot serve a page for --device %s", options->device);
    path[strcspn(path, "\n")] = '\0';
    system_set_variable(BRIDGE_VARIABLE, path);
    return true;
}
