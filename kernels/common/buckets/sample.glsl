// The sample of the keys, as a source for lists/sort.comp.
#include "sizes.glsl"

// A single bucket needs no samples.
uint listed_count() {
    return bucket_count() > 1u ? bucket_count() * OVERSAMPLE : 0u;
}

uint scramble(uint x) {
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca77u;
    return x ^ x >> 16;
}

// One sample from each of equal stretches of the input, so that samples keep its order.
uint position_of(uint listed) {
    uint stretch = key_count() / listed_count(), longer = key_count() % listed_count();
    return listed * stretch + min(listed, longer) + ((scramble(listed) >> 16) * stretch >> 16);
}

// A list has only what is compared of a key, which makes merging quicker.
const uint LAST_LISTED = ~0u;

uint as_listed(uint key) {
    return compared_in(key);
}

uint compared_in_list(uint listed) {
    return listed;
}
