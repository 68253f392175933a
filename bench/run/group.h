/* What the trials on one scene share. For the worker's main thread, though others may read it
 * between group_load and group_unload. */
#pragma once

#include "measure/timing.h"
#include "run/run.h"
#include "run/sanitize.h"

typedef struct {
    const RunParams *params;
    Meter *meter;
    Sanitizer sanitizer;
    Device
        *runs[METHOD_SCRIPT + 1]; /* for each kind of method; the meter's runs plans and scripts */
    Scene *scene;
    Error failure; /* why there is no scene */
    Arena arena;
    Output output, spare_output;
    Stream streams[2]; /* hot and cold */
    bool has_stream[2];
} Group;

/* Opens and calibrates the devices. After a failure the process must end without group_close. */
bool group_open(Group *group, const RunParams *params, Error *err);
void group_close(Group *group);

/* Takes over `scene`, which is the configuration's or NULL. */
void group_load(Group *group, const Config *config, Scene *scene);
void group_unload(Group *group);
/* Frees shaders and pipelines if there are many. No scene is loaded, and no other thread works. */
void group_trim(Group *group);
/* Leaves the last output to whoever is checking it, until the next swap. */
void group_swap_outputs(Group *group);

/* Builds the pipelines that a trial of the bundle will use, where the device has any. Any thread
 * may call it. */
void group_build(const Group *group, const Bundle *bundle, Error *err);

/* Times the streaming pass once. Rows do without one where it cannot be had: it is NULL only if the
 * device is lost. */
const Stream *group_stream(Group *group, bool cold, Error *err);
