// The entry point of a shader that takes its chunk a block at a time.
#ifndef SELECT_ROUNDS_GLSL
#define SELECT_ROUNDS_GLSL
#include "block.glsl"
#include "chunk.glsl"

// The shader defines this, for the block at `start` among `count`. All invocations call it together.
void take_block(uint start, uint count);

// A workgroup takes up to ROUNDS blocks, a whole dispatch apart. So a plan for very many features
// starts no more workgroups than a small frame can afford, and that frame still spreads over them.
void main() {
    uint count = chunk_count(), start = group_index() * BLOCK;
    if (start >= count)
        return;
#if ROUNDS == 1 // even a loop of one round slows such a short kernel by some percent
    take_block(start, count);
#else
    uint groups = gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z;
    for (uint round = 0u; round < ROUNDS && start < count; round++, start += groups * BLOCK)
        take_block(start, count);
#endif
}

#endif
