// The entries that are sorted: those of the tiles that start within `binned`. That is all of them
// unless they outgrow it, and then at most one for each splat more than it holds.
#ifndef KEPT_GLSL
#define KEPT_GLSL
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, capacity; };
#include "bounded_grid.glsl"
#include "boxes/rectangle.glsl"

struct Kept {
    uint entries, last_tile;
};

uint entry_count(Kept kept) {
    return min(kept.entries, capacity + max_n);
}

uint invocation_index() {
    return group_index() * WORKGROUP + gl_LocalInvocationIndex;
}

#endif
