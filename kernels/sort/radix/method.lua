-- Four 8-bit digits, each in the three passes of common/radix/sort.lua: 20 bytes a pair for each
-- digit, 80 in all. Ranks by ballots where the device has subgroup operations.
local key = use("radix/key")
local sort = use("radix/sort")
local sort_pairs = use("radix/pairs")
local with_widths = use("radix/widths")

return with_widths(sort.FOR_PAIRS, {
  summary = "Four passes of 8 bits, ranked by ballots and written in runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  plan = function(job, tune, device)
    return sort_pairs(key.spec(job), tune.bits, tune, device)
  end,
})
