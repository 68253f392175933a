#version 450
#include "cull/block.glsl"
#include "cull/tiles.glsl"
layout(local_size_x = WORKGROUP) in;

void main() {
    Range range = range_of_workgroup();
    for (uint done = 0u; done < range.count; done += BLOCK)
        cull_block(range.start + done, min(range.count - done, BLOCK));
}
