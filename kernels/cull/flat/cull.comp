#version 450
#include "cull/block.glsl"
layout(local_size_x = WORKGROUP) in;

void main() {
    uint first = group_index() * BLOCK;
    if (first < view.n)
        cull_block(first, min(view.n - first, BLOCK));
}
