#include "device/webgpu/device.h"

#include "base/hash.h"
#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WATCHER_PATIENCE_S 5.0
enum { PACKAGE_MISSING = 2 }; /* pack.js's exit code */

typedef struct {
    Arena arena;
    const WebgpuDevice *device;
    const char *path, *code;
    Error refusal; /* kept, so that a missing package is looked for once */
} Packed;

static const char *find_node(Arena *arena, Error *err) {
    const char *node = system_find_program(arena, "node");
    if (!node)
        error_set(err, ERROR_UNSUPPORTED, "this needs Node.js 20 or later, and no node is on PATH");
    return node;
}

static void *make_packed(void *context) {
    Packed *packed = memcpy(allocate(1, sizeof *packed), context, sizeof *packed);
    Arena *arena = &packed->arena;
    const char *command[] = {find_node(arena, &packed->refusal),
                             arena_format(arena, "%s/device/pack.js", packed->device->folder),
                             packed->path, NULL};
    int code = 0;
    packed->code =
        command[0] ? process_capture(arena, command, false, &code, &packed->refusal) : NULL;
    if (code) {
        error_set(&packed->refusal, code == PACKAGE_MISSING ? ERROR_UNSUPPORTED : ERROR_FAILED,
                  "%s", packed->code);
        packed->code = NULL;
    }
    return packed;
}

static void release_packed(void *value) {
    arena_free(&((Packed *)value)->arena);
    free(value);
}

static const char *pack(Device *base, const char *path, Error *err) {
    WebgpuDevice *device = (WebgpuDevice *)base;
    const Packed *packed = memo_get(device->packed, hash_text(0, path), make_packed,
                                    &(Packed){.device = device, .path = path});
    if (!packed->code)
        *err = packed->refusal;
    return packed->code;
}

static void forget(Device *device) {
    ((WebgpuDevice *)device)->scene = NULL;
}

static void close_device(Device *base) {
    WebgpuDevice *device = (WebgpuDevice *)base;
    link_close(&device->link);
    memo_destroy(&device->packed);
}

static bool reach_dawn(WebgpuDevice *device, const DeviceParams *params, Error *err) {
    Arena *arena = &device->base.arena;
    const char *adapter = strchr(params->name, ':');
    const char *command[] = {find_node(arena, err),
                             arena_format(arena, "%s/device/dawn.js", device->folder),
                             adapter ? adapter + 1 : NULL, NULL};
    device->link = (Link){command[0] ? channel_start(command, err) : NULL, .name = "Dawn"};
    return device->link.channel != NULL;
}

static bool connect_to_bridge(Link *link, double patience_s, Error *err) {
    const char *path = system_variable(BRIDGE_VARIABLE);
    *link = (Link){channel_connect(path ? path : "", err), "the browser", .patience_s = patience_s};
    return link->channel != NULL;
}

/* Waits for as long as the user takes to open the page. */
static bool reach_page(WebgpuDevice *device, const DeviceParams *params, Error *err) {
    (void)params;
    return connect_to_bridge(&device->link, INFINITY, err) &&
           link_ask(&device->link,
                    json_pack("{s:s, s:o}", "op", "attach", "files", json_text(device->folder)),
                    err);
}

static Device *open_device(bool (*reach)(WebgpuDevice *, const DeviceParams *, Error *),
                           const DeviceParams *params, Error *err) {
    WebgpuDevice *self = allocate(1, sizeof *self);
    Device *device = &self->base;
    *device = (Device){.ability = DEVICE_TIMES,
                       .runner = webgpu_runner,
                       .pack = pack,
                       .forget = forget,
                       .close = close_device};
    self->packed = memo_create(release_packed);
    const char *home = system_home(&device->arena, err);
    self->folder = arena_format(&device->arena, "%s/runtime/js", home ? home : "");
    const json_t *reply = NULL;
    if (home && reach(self, params, err)) {
        self->link.patience_s = params->timeout_s;
        reply = link_carry(&self->link, json_pack("{s:s}", "op", "describe"),
                           (Cargo){.is_slow = true}, err);
    }
    if (reply)
        webgpu_describe(self, reply);
    else
        device_close(&device);
    return device;
}

static Device *open_dawn(const DeviceParams *params, Error *err) {
    return open_device(reach_dawn, params, err);
}

static Device *open_page(const DeviceParams *params, Error *err) {
    return open_device(reach_page, params, err);
}

/* The page's display is not worth a failure. */
static void show_on_page(json_t *news) {
    Link link;
    Error unused;
    json_set_text(news, "op", "show");
    if (connect_to_bridge(&link, WATCHER_PATIENCE_S, &unused))
        link_tell(&link, json_incref(news), &unused);
    link_close(&link);
}

const DeviceKind DAWN_DEVICES = {.name = "dawn", .open = open_dawn};
const DeviceKind CHROMIUM_DEVICES = {.name = "chromium", .open = open_page, .is_page = true};
const DeviceKind BROWSER_DEVICES = {
    .name = "browser", .open = open_page, .is_page = true, .show = show_on_page};
