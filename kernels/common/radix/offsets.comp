#version 450
// Turns the spans' counts into where each span's keys of each digit go. A workgroup takes COLUMNS
// neighbouring digits, and its invocations share out the spans.
#include "dispatch.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Spans { uvec2 spans[]; };
layout(binding = 1) writeonly buffer Offsets { uint offsets[]; };
// Where the digit is the whole tile id, these are the tile table.
layout(binding = 2) writeonly buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Starts { uint starts[]; };
layout(push_constant) uniform Push { uint span_count, radix, tiles; };

const uint TEAMS = WORKGROUP / COLUMNS; // each has one invocation for each column
const uint SQUAD = 8u;                  // teams whose sums are added up together

shared uvec2 team_sums[TEAMS][COLUMNS];
shared uvec2 squad_sums[TEAMS / SQUAD][COLUMNS];

void main() {
    uint column = gl_LocalInvocationIndex % COLUMNS, team = gl_LocalInvocationIndex / COLUMNS;
    if (group_index() * COLUMNS >= radix)
        return;
    uint digit = group_index() * COLUMNS + column, first = team * ROWS;
    uint mine[ROWS];
    uvec2 sum = uvec2(0u);
    [[unroll]] for (uint i = 0u; i < ROWS; i++) {
        uvec2 entry = spans[min(first + i, span_count - 1u) * radix + digit];
        entry = first + i < span_count ? entry : uvec2(0u);
        mine[i] = entry.x;
        sum += entry;
    }
    team_sums[team][column] = sum;
    barrier();

    uint squad = team / SQUAD, before = 0u;
    uvec2 squad_sum = uvec2(0u);
    [[unroll]] for (uint i = 0u; i < SQUAD; i++) {
        uvec2 other = team_sums[squad * SQUAD + i][column];
        before += i < team % SQUAD ? other.x : 0u;
        squad_sum += other;
    }
    if (team % SQUAD == 0u)
        squad_sums[squad][column] = squad_sum;
    barrier();

    uvec2 total = uvec2(0u);
    [[unroll]] for (uint i = 0u; i < TEAMS / SQUAD; i++) {
        before += i < squad ? squad_sums[i][column].x : 0u;
        total += squad_sums[i][column];
    }
    uint position = total.y + before;
    [[unroll]] for (uint i = 0u; i < ROWS; i++) {
        if (first + i < span_count)
            offsets[(first + i) * radix + digit] = position;
        position += mine[i];
    }
#if WRITES_TABLE
    if (team == 0u && digit < tiles) {
        counts[digit] = total.x;
        starts[digit] = total.y;
    }
#endif
}
