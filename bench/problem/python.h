/* A user's problem, which a problem.py defines. See docs/reference/problem-py.md. */
#pragma once

#include "problem/problem.h"

/* Runs the file, each of whose calls may take `patience_s`. No other thread may be running. The
 * result lives in `arena`. Failures are ERROR_USAGE. */
const Problem *python_problem(Arena *arena, const char *name, const char *path, double patience_s,
                              Error *err);
