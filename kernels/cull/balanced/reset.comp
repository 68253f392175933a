#version 450
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Total { uint total; };
layout(binding = 1) writeonly buffer Queue { uvec3 groups; uint piece_count; };

void main() {
    total = 0u;
    groups = uvec3(0u, 1u, 1u);
    piece_count = 0u;
}
