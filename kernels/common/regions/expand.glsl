// Writes out the overlaps of a marked block: for each cell, in order, from its position in `cells`.
//
// Each round takes a few cells, and each invocation a few words of one of them. So a rectangle that
// covers the window is shared among all invocations. The overlaps pass through shared memory, and
// leave in runs. Where they are too many for it, each invocation takes fewer words.
#ifndef REGIONS_EXPAND_GLSL
#define REGIONS_EXPAND_GLSL
#include "overlaps.glsl"

// The including shader defines this.
void write_overlap(uint position, uint place);

const uint PLACE_BITS = 16u, PLACE_MASK = (1u << PLACE_BITS) - 1u;

// A team is the invocations that share a cell. This is its cell's position less its first slot.
shared uint run_offsets[WORKGROUP * WORDS / LINE_WORDS];
shared uint round_total;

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

void stage_next(Share share, uint word, inout uint at) {
    uint bit = uint(findMSB(remaining[word]));
    remaining[word] ^= 1u << bit;
    stage[at++] = share.label + word * 32u + 31u - bit;
}

void stage_word(Share share, uint word, inout uint at) {
    while (remaining[word] != 0u)
        stage_next(share, word, at);
}

// Spelt out, because the translation to WGSL unrolls only innermost loops.
void stage_words(Share share, const uint words) {
    uint at = share.slot;
    stage_word(share, 0u, at);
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

void write_staged(uint first_slot, uint count) {
    [[dont_unroll]] for (uint at = gl_LocalInvocationIndex; at < count; at += WORKGROUP) {
        uint staged = stage[at];
        write_overlap(run_offsets[staged >> PLACE_BITS] + first_slot + at, staged & PLACE_MASK);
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
        write_staged(0u, total);
        end_round(share);
    }
}

// With a word for each invocation, and as many stagefuls as a round needs.
void expand_dense(Window window, uint cell) {
    for (; cell < window.cells; cell += WORKGROUP / LINE_WORDS) {
        Share share = begin_round(window, cell, 1u);
        uint at = share.slot;
        for (uint first_slot = 0u;; first_slot += STAGE, at -= STAGE) {
            while (remaining[0] != 0u && at < STAGE)
                stage_next(share, 0u, at);
            barrier();
            uint left = round_total - first_slot;
            write_staged(first_slot, min(left, STAGE));
            if (left <= STAGE)
                break;
            barrier();
        }
        end_round(share);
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
    expand_dense(window, cell);
    barrier();
}

#endif
