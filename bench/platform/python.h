/* Finds the Python that has this program's package. */
#pragma once

#include "base/texts.h"

/* `python -m MODULE ARGUMENTS`, up to a NULL. It sets variables for that program, so no other
 * thread may be running. Failures are ERROR_USAGE. */
const char *const *python_command(Arena *arena, const char *module, Texts arguments, Error *err);
