// What group.comp leaves for finish.comp: blocks of GROUPED pairs, and a table of the runs in them.
#ifndef BUCKETS_RUNS_GLSL
#define BUCKETS_RUNS_GLSL
#include "sizes.glsl"

#if HAS_VALUES
#define Pair uvec2
#define PAIR(key, value) uvec2(key, value)
#define KEY_IN(pair) (pair).x
#else
#define Pair uint
#define PAIR(key, value) (key)
#define KEY_IN(pair) (pair)
#endif

// With HAS_CARGO, a pair's value is the cargo above its place in its block. Where the pair lies tells
// the block, and so both the cargo and the position reach the output in one word.
const uint PLACE_BITS = 14u;

uint block_count() {
    return DIVIDE_UP(key_count(), GROUPED);
}

// Where the table has a block's run of a bucket: its first slot, below its length. The table is
// written by block and read by bucket, so it is laid out in strips of one memory sector.
const uint STRIP = 8u;
uint run_at(uint block, uint bucket) {
    return (bucket / STRIP * block_count() + block) * STRIP + bucket % STRIP;
}

#endif
