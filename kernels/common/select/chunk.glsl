// The part of the input that is bound. It is all of it, unless that is more than a binding holds.
#ifndef SELECT_CHUNK_GLSL
#define SELECT_CHUNK_GLSL
#include "features.glsl"

layout(push_constant) uniform Chunk {
    uint first; // the index of its first feature in the whole input
    uint room;  // the most features that it holds
} chunk;

// How many of this frame's features lie in the chunk.
uint chunk_count() {
    return min(max(feature_count(), chunk.first) - chunk.first, chunk.room);
}

#endif
