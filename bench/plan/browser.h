/* What a bundle needs beyond WGSL, to run on WebGPU. Failures are ERROR_UNSUPPORTED. */
#pragma once

#include "plan/bundle.h"

/* Turns the push words of a pass that has just been translated into a constant buffer. */
bool browser_bind_push(Bundle *bundle, Pass *pass, Error *err);

/* Whether WebGPU allows a translated bundle's shaders, and the way that it uses its buffers. */
bool browser_allows(const Bundle *bundle, Error *err);
