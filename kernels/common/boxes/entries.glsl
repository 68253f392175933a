// The list of entries. Those that outgrow it are dropped; the tile table still tells the room needed.
#ifndef BOXES_ENTRIES_GLSL
#define BOXES_ENTRIES_GLSL
#include "footprint.glsl"

layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void write_entry(uint position, uint feature) {
    if (position < capacity)
        binned[position] = feature;
}

#endif
