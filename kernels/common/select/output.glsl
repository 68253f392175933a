// Stores a survivor in its slot of the list.
#ifndef SELECT_OUTPUT_GLSL
#define SELECT_OUTPUT_GLSL

layout(binding = 3) writeonly buffer Survivors { uint survivors[]; };

#ifdef PAGED
// Only one page of the list is bound.
layout(binding = 5) uniform Page {
    uint first;
    uint size;
} page;

bool touches_page(uint first_slot, uint count) {
    return first_slot < page.first + page.size && first_slot + count > page.first;
}

void store(uint slot, uint feature) {
    if (touches_page(slot, 1u))
        survivors[slot - page.first] = feature;
}
#else
void store(uint slot, uint feature) {
    survivors[slot] = feature;
}
#endif

#endif
