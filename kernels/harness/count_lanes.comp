#version 450
// Counts the lanes that really take part in a ballot, which a driver may report wrongly.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) writeonly buffer Result { uint fewest_lanes, most_lanes; };

shared uint fewest, most;

void main() {
    if (gl_LocalInvocationIndex == 0u) {
        fewest = ~0u;
        most = 0u;
    }
    barrier();
    uint lanes = subgroupBallotBitCount(subgroupBallot(true));
    atomicMin(fewest, lanes);
    atomicMax(most, lanes);
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        fewest_lanes = fewest;
        most_lanes = most;
    }
}
