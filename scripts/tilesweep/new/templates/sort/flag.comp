#version 450
// Flags the keys whose current bit is 0.
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform Count { uint n; } count;
layout(binding = 1) uniform Params { uint bit; } params;
layout(binding = 2) readonly buffer Keys { uint keys[]; };
layout(binding = 3) writeonly buffer Flags { uint flags[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x, n = min(count.n, uint(keys.length()));
    if (feature >= n)
        return;
    flags[feature] = (~keys[feature] >> params.bit) & 1u;
}
