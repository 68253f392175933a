#version 450
// Tests a block of features. Writes a bit for each, and a count for each PART of them.
#include "rounds.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 3) writeonly buffer Mask { uint mask[]; };
layout(binding = 4) writeonly buffer Counts { uint counts[]; };

const uint WORD_BITS = 32u;
const uint WORDS = BLOCK / WORD_BITS;
const uint PARTS = BLOCK / PART;

// An invocation holds the bits of features that lie WORKGROUP apart, and a word of the mask holds
// those of neighbours. share_bits and gather_word, with a barrier between them, transpose them.
#ifdef SUBGROUP

const uint BALLOT_BITS = SUBGROUP < WORD_BITS ? SUBGROUP : WORD_BITS;
const uint BALLOTS_IN_WORD = WORD_BITS / BALLOT_BITS;
shared uint ballots[BLOCK / BALLOT_BITS];

void share_bits(uint kept) {
    uint lane = gl_SubgroupInvocationID;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        uvec4 ballot = subgroupBallot(has_bit(kept, item));
        uint bits = SUBGROUP > WORD_BITS ? ballot[lane / WORD_BITS] : ballot.x;
        if (lane % BALLOT_BITS == 0u)
            ballots[place_in_block(item) / BALLOT_BITS] = bits;
    }
}

uint gather_word(uint word) {
    uint bits = 0u;
    [[unroll]] for (uint i = 0u; i < BALLOTS_IN_WORD; i++)
        bits |= ballots[word * BALLOTS_IN_WORD + i] << (i * BALLOT_BITS);
    return bits;
}

#else

const uint ROWS = WORKGROUP / WORD_BITS;
shared uint kept_by[ROWS][WORD_BITS + 1u]; // padded, so that rows start in different banks

void share_bits(uint kept) {
    kept_by[local_index() / WORD_BITS][local_index() % WORD_BITS] = kept;
}

uint gather_word(uint word) {
    uint item = word / ROWS, row = word % ROWS, bits = 0u;
    [[unroll]] for (uint bit = 0u; bit < WORD_BITS; bit++)
        bits |= uint(has_bit(kept_by[row][bit], item)) << bit;
    return bits;
}

#endif

shared uint part_counts[PARTS];

void take_block(uint start, uint count) {
    uint me = local_index(), block = (chunk.first + start) / BLOCK;
    if (me < PARTS)
        part_counts[me] = 0u;
    share_bits(test_items(item_places(start, count), start, count));
    barrier();
    if (me < WORDS) {
        uint bits = gather_word(me);
        mask[block * WORDS + me] = bits;
        atomicAdd(part_counts[me / (WORDS / PARTS)], uint(bitCount(bits)));
    }
    barrier();
    if (me < PARTS)
        counts[block * PARTS + me] = part_counts[me];
}
