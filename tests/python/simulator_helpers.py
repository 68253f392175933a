"""Methods for the simulator's tests: a right `compact`, and after it the passes under test."""

from sweeps import write_method

COMPACT = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) buffer Total { uint total; };
void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at < n && clamp(points[at], viewport.xy, viewport.zw) == points[at])
        survivors[atomicAdd(total, 1u)] = at;
}"""
SUBGROUP_PARTS = (
    "vote",
    "arithmetic",
    "ballot",
    "shuffle",
    "shuffle_relative",
    "clustered",
    "quad",
)
EXTENSIONS = "".join(
    f"#extension GL_{name} : enable\n"
    for name in (
        "EXT_shader_explicit_arithmetic_types",
        "KHR_memory_scope_semantics",
        *(f"KHR_shader_subgroup_{part}" for part in SUBGROUP_PARTS),
    )
)


def write_probe(kernels, name, passes, files, scratch=""):
    """Writes the method compact/NAME. `passes` and `scratch` are Lua."""
    right = """{ fill = "total" }, { shader = "compact.comp", groups = (job.n + 63) // 64,
        bind = { "query", "points", "survivors", "total" } }"""
    plan = f"{{ scratch = {{ {scratch} }}, passes = {{ {right}, {passes} }} }}"
    source = f"return {{ plan = function(job) return {plan} end }}"
    write_method(kernels, f"compact/{name}", source, compact=COMPACT)
    for file, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (kernels / "compact" / name / file).write_bytes(data)


def probe_glsl(body, declarations=""):
    """The body starts on line 1."""
    return f"""#version 450
{EXTENSIONS}
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data {{ uint data[]; }};
layout(binding = 1) coherent buffer Flags {{ uint flags[4]; }};
layout(binding = 2) buffer Total {{ uint total; }};
shared uint s[64];
{declarations}
void main() {{
    uint me = gl_LocalInvocationIndex, group = gl_WorkGroupID.x, id = gl_GlobalInvocationID.x;
#line 1
    {body}
}}"""


def probe_wgsl(body):
    """The body starts on line 1."""
    entry = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) me: u32, "
    return f"""{entry}@builtin(workgroup_id) at: vec3u) {{ let id = at.x * 64u + me; {body} }}
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> s: array<u32, 64>;"""


def write_case(kernels, name, file, source):
    """Three workgroups of 64, on 192 words of unwritten `data` and four zeroed `flags`."""
    probe = f'name = "probe", shader = "{file}", groups = 3, bind = {{ "data", "flags", "total" }}'
    passes = f'{{ fill = "flags" }}, {{ {probe} }}'
    write_probe(kernels, name, passes, {file: source}, "data = 768, flags = 16")
