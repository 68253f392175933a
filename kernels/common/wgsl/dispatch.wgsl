// Entry points take this as a parameter. local_invocation_index is not a member, because a browser
// would then count the whole struct as non-uniform, and refuse barriers that depend on it.
struct Dispatch {
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
}

// The number of this workgroup in a dispatch that was folded over y and z. It may lie past the last
// one that has work.
fn group_index(dispatch: Dispatch) -> u32 {
    return dispatch.id.x + dispatch.size.x * (dispatch.id.y + dispatch.size.y * dispatch.id.z);
}
