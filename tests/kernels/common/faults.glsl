layout(push_constant) uniform Push { uint stage, fault; };
const uint WORKGROUP = 64u;
layout(local_size_x = WORKGROUP) in;
