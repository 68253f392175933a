-- The sort that most WebGPU engines start with: eight 4-bit digits and no subgroup operations. Each
-- digit takes the three passes of common/radix/sort.lua: 160 bytes a pair in all.
local dispatch = use("dispatch")

return use("radix/pairs")({
  summary = "Eight passes of 4 bits, without subgroup operations",
  bits = 4,
  ballots = false,
  preferred = { workgroup = 256, items = 4 },
  tunables = { workgroup = dispatch.workgroups(256), items = { 4, 1, 2, 8 } },
})
