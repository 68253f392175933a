/* A row of results, as an object whose members are the columns. The caller owns what is returned.
 */
#pragma once

#include "base/texts.h"
#include "measure/timing.h"
#include "sweep/sweep.h"

typedef enum {
    STATUS_OK,
    STATUS_UNSTABLE,
    STATUS_UNSUPPORTED,
    STATUS_WRONG,
    STATUS_FAILED,
    STATUS_COUNT
} Status;

extern const char *const STATUS_NAMES[STATUS_COUNT];

/* The parameters, and the status and detail that `outcome` amounts to. */
json_t *row_create(const Config *config, const json_t *device, const char *key,
                   const Error *outcome);

/* The columns that only a verified row may have. */
json_t *row_times(const Scene *scene, const Samples *samples, const Stream *stream);

/* Names the job that a configuration's row is ranked in. */
const char *row_title(Arena *arena, const Config *config);

Status row_status(const json_t *row);
/* Wrong or failed. */
bool row_is_bad(const json_t *row);

typedef struct {
    Arena *arena;
    Texts seen;
} Faults;

/* Whether a row is bad for the same reason as an earlier one of its method, as all are after a
 * compiler's error. That reason need not be printed again. */
bool row_repeats_fault(Faults *faults, const json_t *row);
