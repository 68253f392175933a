/* Hands commands over to the Python package. */
#pragma once

#include "base/arena.h"

/* Becomes `python -m tilesweep ARGUMENTS`. Returns only on failure. */
bool python_hand_over(Arena *arena, int argc, char **argv, Error *err);

/* Imports a file through the cache, and returns its dataset folder. */
const char *python_import(Arena *arena, const char *file, Error *err);
