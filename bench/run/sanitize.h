/* Runs a configuration's kernels in the simulator before any device times them. A large job is cut
 * down for it; docs/reference/simulator.md says what that leaves unseen. */
#pragma once

#include "cache/memo.h"
#include "sweep/sweep.h"

/* The results' `sanitized` column. */
typedef enum {
    SANITIZED_NOTHING, /* there was no bundle */
    SANITIZED_YES,     /* every shader of the bundle ran, without a finding */
    SANITIZED_PARTLY,  /* only other variants of some could be run */
    SANITIZED_NO,      /* the simulator could not run it */
    SANITIZED_SKIPPED,
    SANITIZED_FINDING,
} Sanitized;

typedef struct {
    Sanitized outcome;
    bool would_hang; /* the finding could hang a device */
    Error why;       /* of `no` or a finding */
} Verdict;

typedef struct {
    Compiler *compiler;
    Memo *verdicts;
    /* Runs the very bundle, however long that takes, and not only each of its shaders. */
    bool exact;
} Sanitizer;

/* `compiler` outlives it. */
Sanitizer sanitizer_create(Compiler *compiler, bool exact);
void sanitizer_destroy(Sanitizer *sanitizer);

/* `bundle` is the configuration's own, and `input` its scene's hash, or 0 where that is not
 * loaded. Clean verdicts are cached on disk. Thread-safe. */
Verdict sanitize(const Sanitizer *sanitizer, const Config *config, const Bundle *bundle,
                 uint64_t input);

/* Sets the column, and adds to the detail why it is `no`. */
void verdict_to_row(const Verdict *verdict, json_t *row);
