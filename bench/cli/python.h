/* Hands commands over to the Python package. */
#pragma once

#include "base/texts.h"
#include "platform/process.h"

/* Becomes `python -m tilesweep ARGUMENTS`. Returns only on failure. */
bool python_hand_over(Arena *arena, int argc, char **argv, Error *err);

/* Starts `python -m MODULE ARGUMENTS`. */
bool python_start(Arena *arena, const char *module, Texts arguments, Piped *piped, Error *err);

/* Imports a file through the cache, and returns its dataset folder. */
const char *python_import(Arena *arena, const char *file, Error *err);
