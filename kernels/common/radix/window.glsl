// Loads a block, and passes it through shared memory in sorted order, ROWS rows at a time.
#ifndef WINDOW_GLSL
#define WINDOW_GLSL
#include "count.glsl"
#include "rank.glsl"

uint block_start, count;
uint words[ITEMS], slots[ITEMS];

// False for a workgroup past the last block.
bool begin_block() {
    uint n = feature_count();
    block_start = group_index() * BLOCK;
    count = min(n - block_start, BLOCK);
    return block_start < n;
}

// Only the last block is short, and testing for that once keeps the tests out of the others' way.
#define LOAD_ITEMS(items, source)                                                     \
    if (count == BLOCK) {                                                             \
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)                                  \
            items[i] = source[block_start + place_in_block(0u) + i * LANES];          \
    } else {                                                                          \
        [[unroll]] for (uint i = 0u; i < ITEMS; i++) {                                \
            items[i] = source[block_start + min(place_in_block(i), count - 1u)];      \
            items[i] = place_in_block(i) < count ? items[i] : LAST_KEY;                    \
        }                                                                             \
    }

// Puts each of `words` in its slot, if that is in the window.
void stage_window(uint first_row) {
    barrier();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint slot = slots[i] - first_row * WORKGROUP;
        if (ROWS == ITEMS || slot < WINDOW)
            stage[slot] = words[i];
    }
    barrier();
}

uint slot_in(uint row) {
    return row * WORKGROUP + gl_LocalInvocationIndex;
}

#define FOR_EACH_ROW(take, first_row)                               \
    if (count == BLOCK) {                                           \
        [[unroll]] for (uint row = 0u; row < ROWS; row++)           \
            take(first_row + row, stage[slot_in(row)]);             \
    } else {                                                        \
        [[unroll]] for (uint row = 0u; row < ROWS; row++)           \
            if (slot_in(first_row + row) < count)                   \
                take(first_row + row, stage[slot_in(row)]);         \
    }

#endif
