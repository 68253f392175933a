// Tests for NaNs, made on the bits. WGSL may assume that no float is one, and then a comparison need
// not tell.
fn are_nan(values: vec2f) -> vec2<bool> {
    return (bitcast<vec2u>(values) & vec2u(0x7fffffffu)) > vec2u(0x7f800000u);
}

fn has_nan(values: vec4f) -> bool {
    return any(are_nan(values.xy) | are_nan(values.zw));
}
