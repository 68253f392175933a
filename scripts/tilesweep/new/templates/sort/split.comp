#version 450
// Moves the flagged pairs to the front and the others behind them, both in their old order.
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform Count { uint n; } count;
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Values { uint values[]; };
layout(binding = 3) readonly buffer Flags { uint flags[]; };
layout(binding = 4) readonly buffer Ranks { uint ranks[]; };
layout(binding = 5) writeonly buffer NextKeys { uint next_keys[]; };
layout(binding = 6) writeonly buffer NextValues { uint next_values[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x, n = min(count.n, uint(keys.length()));
    if (feature >= n)
        return;
    uint flagged = ranks[n - 1u] + flags[n - 1u];
    uint place = flags[feature] != 0u ? ranks[feature] : flagged + feature - ranks[feature];
    next_keys[place] = keys[feature];
    next_values[place] = values[feature];
}
