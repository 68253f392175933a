#version 450
// Zeroes the total after a chain of dependent steps, which a compiler cannot see to be needless.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Total { uint total; };
layout(push_constant) uniform Push { uint rounds, zero; };

void main() {
    uint noise = rounds;
    for (uint round = 0u; round < rounds; round++)
        noise = (noise ^ noise >> 15) * 2654435761u;
    total = noise & zero;
}
