/* A row of results, as an object whose members are the columns. The caller owns what is returned.
 */
#pragma once

#include "measure/timing.h"
#include "sweep/sweep.h"

/* The parameters, and the status and detail that `outcome` amounts to. */
json_t *row_create(const Config *config, const json_t *device, const char *key,
                   const Error *outcome);

/* The columns that only a verified row may have. */
json_t *row_times(const Scene *scene, const Samples *samples, const Stream *stream);

bool row_has_status(const json_t *row, const char *status);
/* Wrong or failed. */
bool row_is_bad(const json_t *row);
