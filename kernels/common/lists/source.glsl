// What goes into lists: all keys, or a sample of them.
#if SAMPLES
#include "buckets/sample.glsl"
#else
#include "sizes.glsl"

const uint LAST_LISTED = LAST_KEY;

uint listed_count() {
    return key_count();
}

uint position_of(uint listed) {
    return listed;
}

uint as_listed(uint key) {
    return key;
}

uint compared_in_list(uint listed) {
    return compared_in(listed);
}
#endif
