// The buffers of every density method.
#ifndef DENSITY_POINTS_GLSL
#define DENSITY_POINTS_GLSL
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, groups; };
#include "bounded_grid.glsl"

layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

#if WEIGHTED
layout(binding = 3) readonly buffer Weights { uint weights[]; };
#define WEIGHT_OF(feature) weights[feature]
#else
#define WEIGHT_OF(feature) 1u
#endif

#endif
