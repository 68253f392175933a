// A row of states for each block, after one for where the digits start. A row has a state for each
// value of each of the key's digits.
#ifndef STATES_GLSL
#define STATES_GLSL
#define STATES_BINDING 1
#include "lookback.glsl"
#include "radix/digit.glsl"

const uint FIRST_SHIFT = IGNORED_BITS / BITS * BITS;
const uint ROW_WORDS = (32u - FIRST_SHIFT) / BITS * RADIX;

uint state_at(uint row, uint shift, uint digit) {
    return row * ROW_WORDS + (shift - FIRST_SHIFT) / BITS * RADIX + digit;
}

#endif
