/* The inputs of `filter`, for problems that share them. They come first among the scene's buffers,
 * and `survivors` follows. */
#pragma once

#include "problem/selection.h"

enum { FILTER_INPUTS = 3 };

void filter_declare_inputs(Scene *scene);
bool filter_fill(Scene *scene, Error *err);
/* The reference is a Selection. */
bool filter_expect(Scene *scene, Error *err);
