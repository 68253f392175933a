-- Four 8-bit digits, each in the three passes of common/radix/sort.lua: 20 bytes a pair for each
-- digit, 80 in all. Ranks by ballots where the device has subgroup operations.
local key = use("radix/key")
local sort_pairs = use("radix/pairs")
local with_widths = use("radix/widths")

return with_widths({ workgroup = 384, items = 14, residents = 2 }, {
  summary = "Four passes of 8 bits, ranked by ballots and written in runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  plan = function(job, tune, device)
    return sort_pairs(key.spec(job), tune.bits, tune, device)
  end,
})
