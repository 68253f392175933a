// Writes out the overlaps of a marked block: for each cell, in order, from its position in `cells`.
//
// Each round takes a few cells, and each invocation a few words of one of them. So a rectangle that
// covers the window is shared among all invocations. The overlaps pass through shared memory, and
// leave in runs. Where they are too many for it, each invocation takes fewer words, and at last
// they are dense enough to leave directly.
#ifndef REGIONS_EXPAND_GLSL
#define REGIONS_EXPAND_GLSL
#include "overlaps.glsl"

// The including shader defines these. A position of NOWHERE must write nothing.
Overlap load_overlap(uint place);
void write_overlap(uint position, Overlap overlap);

const uint NOWHERE = ~0u;
const uint STAGED_TOGETHER = 2u, DENSE_TOGETHER = 4u; // loads in flight

const uint PLACE_BITS = 16u, PLACE_MASK = (1u << PLACE_BITS) - 1u;

// A team is the invocations that share a cell. This is its cell's position less its first slot.
// The round's total follows, in a quad of its own, so that `lines` can be read a quad at a time.
const uint TEAMS = WORKGROUP * WORDS / LINE_WORDS;
shared uint run_offsets[DIVIDE_UP(TEAMS, 4u) * 4u + 4u];
#define round_total run_offsets[TEAMS]

// An invocation's part in a round.
struct Share {
    uint cell, team;
    bool ends_cell;
    uint label;     // its team, above the place of its first bit
    uint slot, end; // in the round
    uint total;     // of the round
};

uint remaining[WORDS]; // the overlaps that it has yet to stage

Share begin_round(Window window, uint first_cell, const uint words) {
    uint team_size = LINE_WORDS / words;
    uint team = local_index() / team_size, member = local_index() % team_size;
    uint cell = first_cell + team, count = 0u, total;
    bool has_cell = cell < window.cells;
    uvec2 starts = lines_of(window, has_cell ? cell : 0u) + member * words;
    [[unroll]] for (uint i = 0u; i < words; i++) {
        remaining[i] = overlaps(starts, i) & (has_cell ? ~0u : 0u);
        count += uint(bitCount(remaining[i]));
    }
    uint slot = workgroup_scan(count, total);
    if (has_cell && member == 0u)
        run_offsets[team] = cells[cell] - slot;
    if (local_index() == 0u)
        round_total = total;
    uint label = team << PLACE_BITS | member * words * 32u;
    bool ends_cell = has_cell && member == team_size - 1u;
    return Share(cell, team, ends_cell, label, slot, slot + count, total);
}

void end_round(Share share) {
    if (share.ends_cell)
        cells[share.cell] = run_offsets[share.team] + share.end;
}

void stage_word(Share share, uint word, inout uint at) {
    while (remaining[word] != 0u) {
        uint bit = uint(findMSB(remaining[word]));
        remaining[word] ^= 1u << bit;
        stage[at++] = share.label + word * 32u + 31u - bit;
    }
}

// Spelt out, because the translation to WGSL unrolls only innermost loops.
void stage_words(Share share, const uint words) {
    uint at = share.slot;
    stage_word(share, 0u, at);
    if (words > 1u)
        stage_word(share, 1u, at);
    if (words > 2u) {
        stage_word(share, 2u, at);
        stage_word(share, 3u, at);
    }
    if (words > 4u) {
        stage_word(share, 4u, at);
        stage_word(share, 5u, at);
        stage_word(share, 6u, at);
        stage_word(share, 7u, at);
    }
}

void write_staged(uint count) {
    const uint STRIDE = STAGED_TOGETHER * WORKGROUP;
    [[dont_unroll]] for (uint first = gl_LocalInvocationIndex; first < count; first += STRIDE) {
        uint positions[STAGED_TOGETHER];
        Overlap loaded[STAGED_TOGETHER];
        [[unroll]] for (uint i = 0u; i < STAGED_TOGETHER; i++) {
            uint at = first + i * WORKGROUP, staged = stage[min(at, count - 1u)];
            positions[i] = (run_offsets[staged >> PLACE_BITS] + at) | (at < count ? 0u : NOWHERE);
            loaded[i] = load_overlap(staged & PLACE_MASK);
        }
        [[unroll]] for (uint i = 0u; i < STAGED_TOGETHER; i++)
            write_overlap(positions[i], loaded[i]);
    }
}

// Moves `cell` on until a round does not fit the stage.
void expand_sparse(Window window, inout uint cell, const uint words) {
    for (; cell < window.cells; cell += WORKGROUP * words / LINE_WORDS) {
        Share share = begin_round(window, cell, words);
        if (share.total <= STAGE)
            stage_words(share, words);
        barrier();
        uint total = round_total;
        if (total > STAGE)
            break;
        write_staged(total);
        end_round(share);
    }
}

// Each of 32 invocations takes one bit of every word of the cell.
void expand_dense(Window window, uint cell) {
    uint lane = gl_LocalInvocationIndex % 32u, own = FIRST_BIT >> lane, earlier = ~(~0u >> lane);
    uint position = cells[cell];
    uvec2 starts = lines_of(window, cell);
    [[dont_unroll]] for (uint first = 0u; first < LINE_WORDS; first += DENSE_TOGETHER) {
        uint positions[DENSE_TOGETHER];
        Overlap loaded[DENSE_TOGETHER];
        [[unroll]] for (uint i = 0u; i < DENSE_TOGETHER; i++) {
            uint bits = overlaps(starts, first + i);
            bool is_set = (bits & own) != 0u;
            positions[i] = is_set ? position + uint(bitCount(bits & earlier)) : NOWHERE;
            loaded[i] = load_overlap(is_set ? (first + i) * 32u + lane : 0u);
            position += uint(bitCount(bits));
        }
        [[unroll]] for (uint i = 0u; i < DENSE_TOGETHER; i++)
            write_overlap(positions[i], loaded[i]);
    }
}

// All invocations call this together. It moves each cell's position past what it wrote.
void expand_block(Window window) {
    uint cell = 0u;
#if WORDS >= 8
    expand_sparse(window, cell, 8u);
#endif
#if WORDS >= 4
    expand_sparse(window, cell, 4u);
#endif
#if WORDS >= 2
    expand_sparse(window, cell, 2u);
#endif
    expand_sparse(window, cell, 1u);
    barrier();
    if (cell < window.cells) {
        uint first = cell + gl_LocalInvocationIndex / 32u;
        for (uint own = first; own < window.cells; own += WORKGROUP / 32u)
            expand_dense(window, own);
        barrier();
        count_overlaps(window, cell);
    }
}

#endif
