#version 450
#include "cull/block.glsl"
layout(local_size_x = WORKGROUP) in;

void main() {
    uint first = group_index() * BLOCK, count = primitive_count();
    if (first < count)
        cull_block(first, min(count - first, BLOCK));
}
