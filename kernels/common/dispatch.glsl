#ifndef DISPATCH_GLSL
#define DISPATCH_GLSL
#extension GL_EXT_control_flow_attributes : require

// The number of this workgroup in a dispatch that was folded over y and z. It may lie past the last
// one that has work.
uint group_index() {
    uint line = gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z;
    return gl_WorkGroupID.x + gl_NumWorkGroups.x * line;
}

#define DIVIDE_UP(value, step) (((value) + (step) - 1u) / (step))

#endif
