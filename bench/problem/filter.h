/* The inputs of `filter`, for problems that share them. They come first among the work's buffers,
 * and `survivors` follows. */
#pragma once

#include "problem/selection.h"

enum { FILTER_INPUTS = 3 };

void filter_declare_inputs(Work *work);
bool filter_fill(Work *work, Error *err);
/* The reference is a Selection. */
bool filter_expect(Work *work, Error *err);
