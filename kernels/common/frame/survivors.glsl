// The filter's list, for the passes that are dispatched over it.
#ifndef FRAME_SURVIVORS_GLSL
#define FRAME_SURVIVORS_GLSL

layout(binding = 2) uniform Launch { uvec3 groups; uint survivor_count; };
layout(binding = 3) readonly buffer Survivors { uint survivors[]; };

#endif
