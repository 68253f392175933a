/* Asks about devices from a child process, since even loading a driver can crash or hang. */
#include "run/run.h"

#include "base/json.h"
#include "measure/meter.h"
#include "platform/process.h"
#include "run/worker.h"

#define LEAST_PATIENCE_S 30
enum { PAGE_ATTEMPTS = 3 }; /* its user may switch tabs just after opening it */

static bool list_in_child(FILE *parent, void *context) {
    Error err;
    json_t *list = device_kind(((const DeviceParams *)context)->name)->list(&err);
    child_send(parent, list ? json_pack("{s:o}", "answer", list) : error_message(&err));
    return true;
}

static bool probe_in_child(FILE *parent, void *context) {
    Error err;
    const DeviceParams *choice = context;
    Meter *meter;
    bool ok;
    int attempts = device_kind(choice->name)->is_page ? PAGE_ATTEMPTS : 1;
    do {
        meter = meter_open(choice, &err);
        ok = meter && meter_probe(meter, &err);
    } while (!ok && err.kind == ERROR_LOST && --attempts);
    child_send(parent,
               ok ? json_pack("{s:O}", "answer", meter->device->description) : error_message(&err));
    if (!ok && err.kind == ERROR_LOST)
        return false;
    meter_close(&meter);
    return true;
}

static json_t *ask(Arena *arena, bool (*scene)(FILE *, void *), const DeviceParams *choice,
                   Error *err) {
    Child *child = child_start(scene, (void *)choice, err);
    if (!child)
        return NULL;
    json_t *message = NULL, *extra = NULL;
    double patience = MAX(choice->timeout_s, LEAST_PATIENCE_S);
    ChildEvent event = child_receive(child, patience, &message);
    if (event == CHILD_MESSAGE)
        child_receive(child, patience, &extra); /* lets it close the device */
    json_decref(extra);
    arena_json(arena, message);
    Error ending = {0};
    child_finish(&child, &ending);
    if (json_object_get(message, "answer"))
        return json_object_get(message, "answer");
    const char *hint = device_kind(choice->name)->hint;
    if (message && json_get_count(message, "kind") == ERROR_USAGE)
        error_set(err, ERROR_USAGE, "%s", json_get_text(message, "error"));
    else if (message)
        error_set(err, ERROR_NO_DEVICE, "no usable device: %s.%s%s",
                  json_get_text(message, "error"), hint ? "\n" : "", hint ? hint : "");
    else
        error_set(err, ERROR_NO_DEVICE, "no usable device: the driver %s while starting",
                  event == CHILD_STALLED ? "hung" : ending.text);
    return NULL;
}

json_t *run_list_devices(Arena *arena, const DeviceParams *choice, Error *err) {
    if (device_kind(choice->name)->list)
        return ask(arena, list_in_child, choice, err);
    json_t *only = run_probe_device(arena, choice, err);
    return only ? arena_json(arena, json_pack("[O]", only)) : NULL;
}

json_t *run_probe_device(Arena *arena, const DeviceParams *choice, Error *err) {
    return ask(arena, probe_in_child, choice, err);
}
