#version 450
// Sums one row.
layout(local_size_x = WORKGROUP) in; // from the plan's defines, as is WIDTH

layout(binding = 0) readonly buffer Cells { uint cells[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
    uint row = gl_GlobalInvocationID.x, sum = 0u;
    if (row >= uint(sums.length()))
        return;
    for (uint column = 0u; column < WIDTH; column++)
        sum += cells[row * WIDTH + column];
    sums[row] = sum;
}
