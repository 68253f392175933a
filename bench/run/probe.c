/* Asks about devices from a child process, since even loading a driver can crash or hang. */
#include "run/run.h"

#include "base/json.h"
#include "measure/rig.h"
#include "platform/process.h"
#include "run/worker.h"

#define LEAST_PATIENCE_S 30

#define INSTALL_HINT                                                                            \
    "Install the Vulkan loader and your GPU's driver. On Debian and Ubuntu: apt install "       \
    "libvulkan1 mesa-vulkan-drivers (AMD, Intel, and lavapipe for no GPU), or NVIDIA's driver " \
    "with its Vulkan part (nvidia-vulkan-icd, libnvidia-gl). In a container, give it "          \
    "NVIDIA_DRIVER_CAPABILITIES=all. On macOS: brew install molten-vk vulkan-loader"

static bool list_in_child(FILE *parent, void *context) {
    (void)context;
    Error err;
    json_t *list = gpu_list(&err);
    child_send(parent, list ? json_pack("{s:o}", "answer", list) : error_message(&err));
    return true;
}

static bool probe_in_child(FILE *parent, void *context) {
    Error err;
    Rig *rig = rig_open(context, &err);
    bool ok = rig && rig_probe(rig, &err);
    child_send(parent, ok ? json_pack("{s:O}", "answer", rig->description) : error_message(&err));
    if (!ok && err.kind == ERROR_LOST)
        return false;
    rig_close(&rig);
    return true;
}

static json_t *ask(Arena *arena, bool (*scene)(FILE *, void *), const GpuParams *gpu, Error *err) {
    Child *child = child_start(scene, (void *)gpu, err);
    if (!child)
        return NULL;
    json_t *message = NULL, *extra = NULL;
    double patience = MAX(gpu->timeout_s, LEAST_PATIENCE_S);
    ChildEvent event = child_receive(child, patience, &message);
    if (event == CHILD_MESSAGE)
        child_receive(child, patience, &extra); /* lets it close the device */
    json_decref(extra);
    arena_json(arena, message);
    Error ending = {0};
    child_finish(&child, &ending);
    if (json_object_get(message, "answer"))
        return json_object_get(message, "answer");
    if (message && json_get_count(message, "kind") == ERROR_USAGE)
        error_set(err, ERROR_USAGE, "%s", json_get_text(message, "error"));
    else if (message)
        error_set(err, ERROR_NO_DEVICE, "no usable device: %s.\n" INSTALL_HINT,
                  json_get_text(message, "error"));
    else
        error_set(err, ERROR_NO_DEVICE, "no usable device: the Vulkan driver %s while starting",
                  event == CHILD_STALLED ? "hung" : ending.text);
    return NULL;
}

json_t *run_list_devices(Arena *arena, const GpuParams *gpu, Error *err) {
    return ask(arena, list_in_child, gpu, err);
}

json_t *run_probe_device(Arena *arena, const GpuParams *gpu, Error *err) {
    return ask(arena, probe_in_child, gpu, err);
}
