#version 450
// Some drivers end a long loop early and say nothing. This reports how far one gets.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Result { uint completed; };
layout(push_constant) uniform Push { uint loops; };

void main() {
    atomicExchange(completed, 0u);
    for (uint i = 0u; i < loops; i++)
        atomicAdd(completed, 1u);
}
