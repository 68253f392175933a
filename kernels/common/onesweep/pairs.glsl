// Reads and writes pairs. The input and the output have an array of keys and one of values. Between
// passes a key is joined to its value: a run is then twice as many bytes, so half as many writes
// cover only part of a memory sector.
//
// Joined pairs fill two arrays of the usual size, half in each, so the output's arrays can hold them
// too. Where the count is odd, the last pair has a place of its own for each pass.
#include "radix/window.glsl"
layout(binding = 6) buffer Odd { uvec2 odd[]; };

#if READS_JOINED
layout(binding = 2) readonly buffer LowerIn { uvec2 lower_in[]; };
layout(binding = 3) readonly buffer UpperIn { uvec2 upper_in[]; };

uvec2 pair_at(uint at) {
    uint each = feature_count() / 2u;
    if (at < each)
        return lower_in[at];
    return at < 2u * each ? upper_in[at - each] : odd[shift / BITS - 1u];
}

uint key_at(uint at) {
    return pair_at(at).x;
}

uvec2 pairs[ITEMS];

void load_keys() {
    uint each = feature_count() / 2u, first = block_start + place_in_block(0u);
    if (block_start + BLOCK <= each) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            pairs[i] = lower_in[first + i * LANES];
    } else if (block_start >= each && block_start + BLOCK <= 2u * each) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            pairs[i] = upper_in[first - each + i * LANES];
    } else {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            pairs[i] = place_in_block(i) < count ? pair_at(first + i * LANES) : uvec2(LAST_KEY);
    }
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        words[i] = pairs[i].x;
}

void load_values() {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        words[i] = pairs[i].y;
}
#else
layout(binding = 2) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 3) readonly buffer ValuesIn { uint values_in[]; };

uint key_at(uint at) {
    return keys_in[at];
}

void load_keys() {
    LOAD_ITEMS(words, keys_in)
}

void load_values() {
#if READS_VALUES
    LOAD_ITEMS(words, values_in)
#else
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        words[i] = block_start + place_in_block(i);
#endif
}
#endif

#if WRITES_JOINED
layout(binding = 4) writeonly buffer LowerOut { uvec2 lower_out[]; };
layout(binding = 5) writeonly buffer UpperOut { uvec2 upper_out[]; };

void write_pair(uint at, uvec2 pair) {
    uint each = feature_count() / 2u;
    if (at < each)
        lower_out[at] = pair;
    if (at - each < each)
        upper_out[at - each] = pair;
    if (at == 2u * each)
        odd[shift / BITS] = pair;
}
#else
layout(binding = 4) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 5) writeonly buffer ValuesOut { uint values_out[]; };

void write_pair(uint at, uvec2 pair) {
    keys_out[at] = pair.x;
#if WRITES_VALUES
    values_out[at] = pair.y;
#endif
}
#endif
