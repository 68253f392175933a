#version 450
#include "frame/features.glsl"
// With Feature, load() and keeps() now defined, this is the kernel of filter/private.
#include "select/append.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

uint reserve(uint count) {
    return atomicAdd(total, count);
}

void main() {
    uint count = chunk_count();
    if (block_start() >= count)
        return;
    uint places[ITEMS] = item_places(count);
    append(test_items(places, count), places);
}
