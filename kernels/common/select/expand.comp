#version 450
// Turns a span of the mask into indices, in order. An invocation loads one word of it.
#include "workgroup_scan.glsl"
#include "chunk.glsl"
#include "output.glsl"
#if HAS_OFFSETS
layout(binding = 7) readonly buffer Offsets { uint offsets[]; };
#else
#include "counts.glsl"
#endif
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) writeonly buffer Total { uint total; };
layout(binding = 6) readonly buffer Mask { uint mask[]; };

const uint WORD_BITS = 32u;
const uint SPAN = WORKGROUP * WORD_BITS;

uint survivors_before(uint part) {
#if HAS_OFFSETS
    return part > 0u ? offsets[part] : 0u; // with no features there is no offset
#else
    uint sum;
    workgroup_scan(share_of_counts(part), sum);
    barrier();
    return sum;
#endif
}

shared uvec2 bits_and_slots[WORKGROUP];

// Neighbouring invocations take neighbouring bits, and so write neighbouring slots.
void expand(uint span_start) {
    uint my_bit = 1u << (local_index() % WORD_BITS), my_word = local_index() / WORD_BITS;
    [[unroll]] for (uint row = 0u; row < WORD_BITS; row++) {
        uvec2 owner = bits_and_slots[row * (WORKGROUP / WORD_BITS) + my_word];
        if ((owner.x & my_bit) != 0u)
            store(owner.y + uint(bitCount(owner.x & (my_bit - 1u))),
                  span_start + row * WORKGROUP + local_index());
    }
}

void main() {
    uint span_start = group_index() * SPAN, n = chunk_count();
    if (span_start >= max(n, 1u))
        return;
    uint first = span_start + local_index() * WORD_BITS;
    uint bits = first < n ? mask[first / WORD_BITS] : 0u;
    uint first_slot = survivors_before(span_start / PART);
    uint count, rank = workgroup_scan(uint(bitCount(bits)), count);
    if (n - span_start <= SPAN && local_index() == 0u)
        total = first_slot + count;
    bits_and_slots[local_index()] = uvec2(bits, first_slot + rank);
    barrier();
#ifdef PAGED
    if (!touches_page(first_slot, count))
        return;
#endif
    expand(span_start);
}
