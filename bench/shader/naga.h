/* The naga command, with its answers cached on disk. */
#pragma once

#include "base/texts.h"

typedef struct {
    const char *from, *to; /* "wgsl" or "spv" */
    Texts options;
    const void *input;
    size_t input_bytes;
} NagaCall;

typedef struct {
    const void *output; /* followed by a NUL; NULL where naga refuses the input */
    size_t bytes;
    const char *cause; /* of a refusal, in one line */
    size_t line;       /* of the input, or 0 */
} NagaAnswer;

bool naga_is_installed(Arena *arena);

/* False only where naga cannot be run, which is ERROR_UNSUPPORTED if it is not installed. */
bool naga_run(Arena *arena, const NagaCall *call, NagaAnswer *answer, Error *err);

/* Fills `cause` and `line` from what naga printed. */
void naga_read_report(Arena *arena, char *report, NagaAnswer *answer);
