// Finds which of a block's rectangles overlap each cell of a window, at a cost that does not depend
// on their size. Each column and each row of the window is a line of bits, one for each rectangle,
// and a cell's rectangles are those in both of its lines.
#ifndef REGIONS_OVERLAPS_GLSL
#define REGIONS_OVERLAPS_GLSL
#include "window.glsl"
#include "workgroup_scan.glsl"

const uint LINE_WORDS = BLOCK / 32u;
const uint FIRST_BIT = 0x80000000u; // so that findMSB, which is the cheaper search, goes in order

// The columns, then the rows, each followed by a spare line for edges past the window.
shared uint lines[(LINES + 2u) * LINE_WORDS];
// The block's rectangles, until they are marked. Later, expand.glsl's.
shared uint stage[STAGE];

// Flips the rectangle's bit in the lines where it begins, and in those just past its end. It returns
// what those words held.
uint flip_edges(Window window, uint place, uint bit) {
    uvec4 edges = edges_in(window, stage[place]);
    edges.yw += window.size.x + 1u;
    uint held = 0u;
    [[unroll]] for (uint side = 0u; side < 4u; side++)
        held |= atomicXor(lines[edges[side] * LINE_WORDS + place / 32u], bit);
    return held;
}

void fill_between_edges(Window window) {
    for (uint task = gl_LocalInvocationIndex; task < 2u * LINE_WORDS; task += WORKGROUP) {
        bool is_rows = task >= LINE_WORDS;
        uint at = is_rows ? task + window.size.x * LINE_WORDS : task, inside = lines[at];
        for (uint left = is_rows ? window.size.y : window.size.x; left > 1u; left--) {
            at += LINE_WORDS;
            inside ^= lines[at];
            lines[at] = inside;
        }
    }
}

// Takes this invocation's rectangles, by place_of, of which the block has `count`. All invocations
// call it together, with a barrier since the lines and the stage were last read.
void mark_block(Window window, uint rectangles[ITEMS], uint count) {
    uint me = gl_LocalInvocationIndex;
    [[unroll]] for (uint first = 0u; first < (LINES + 2u) * LINE_WORDS; first += WORKGROUP)
        if (first + me < (LINES + 2u) * LINE_WORDS)
            lines[first + me] = 0u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        stage[place_of(i)] = rectangles[i];
    barrier();
    // Neighbours take different words and different bits, so that they never meet in a bank.
    uint word = me % LINE_WORDS, first_bit = me / LINE_WORDS * ITEMS + word, held = 0u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint place = word * 32u + (first_bit + i) % 32u;
        held |= flip_edges(window, place, place < count ? FIRST_BIT >> place % 32u : 0u);
    }
    // Never true. NVIDIA's compiler makes atomics slower if it can tell that their results go unused.
    if ((held & max_n) >= FIRST_BIT)
        stage[0] = 0u;
    barrier();
    fill_between_edges(window);
    barrier();
}

// Where a cell's column and row start in `lines`.
uvec2 lines_of(Window window, uint cell) {
    return uvec2(cell % window.size.x, window.size.x + 1u + cell / window.size.x) * LINE_WORDS;
}

uint overlaps(uvec2 starts, uint word) {
    return lines[starts.x + word] & lines[starts.y + word];
}

// Adds each cell's number of rectangles to `cells`, from `first_cell` on, and ends with a barrier.
void count_overlaps(Window window, uint first_cell) {
    const uint QUAD = 4u, PARTS = min(8u, LINE_WORDS / QUAD);
    uint first_task = first_cell * PARTS + gl_LocalInvocationIndex;
    for (uint task = first_task; task < window.cells * PARTS; task += WORKGROUP) {
        uvec2 starts = lines_of(window, task / PARTS) + task % PARTS * QUAD;
        uint sum = 0u;
        [[unroll]] for (uint i = 0u; i < LINE_WORDS / PARTS; i++)
            sum += uint(bitCount(overlaps(starts, i / QUAD * PARTS * QUAD + i % QUAD)));
        atomicAdd(cells[task / PARTS], sum);
    }
    barrier();
}

#endif
