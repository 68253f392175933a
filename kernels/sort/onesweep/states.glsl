// A row of states for each block, after one for where the digits start. A row has a state for each
// value of each of the key's digits.
#ifndef STATES_GLSL
#define STATES_GLSL
#define STATES_BINDING 1
#include "lookback.glsl"
#include "radix/digit.glsl"

const uint KEY_BITS = 32u;
const uint ROW_WORDS = KEY_BITS / BITS * RADIX;

uint state_at(uint row, uint shift, uint digit) {
    return row * ROW_WORDS + shift / BITS * RADIX + digit;
}

#endif
