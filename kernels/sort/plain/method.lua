-- The textbook GPU sort: eight 4-bit digits and no subgroup operations. Each
-- digit takes the three passes of common/radix/sort.lua: 160 bytes a pair in all.
local dispatch = use("dispatch")
local key = use("radix/key")
local sort_pairs = use("radix/pairs")

local BITS = 4

return {
  summary = "Eight passes of 4 bits, without subgroup operations",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  handles = key.HANDLES,
  tunables = { workgroup = dispatch.workgroups(256), items = { 4, 1, 2, 8 } },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    return sort_pairs(key.spec(job), BITS, tune, device)
  end,
}
