/* Explains one timed row, pass by pass. Results live in `arena`. */
#pragma once

#include "base/arena.h"

/* `row` comes from a detailed run, and `calibration` is the device's. */
json_t *profile_create(Arena *arena, const json_t *row, const json_t *calibration);
void profile_print(const json_t *profile);
/* What the driver says of each pass of a detailed row that was compiled, but has no time. */
void profile_print_untimed(const json_t *row);
/* In Chrome's trace event format, which Perfetto opens. */
json_t *profile_trace(Arena *arena, const json_t *profile);
