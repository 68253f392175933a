-- Four 8-bit digits, each in the three passes of common/radix/sort.lua: 20 bytes a pair for each
-- digit, 80 in all. Ranks by ballots where the device has subgroup operations.
local sort = use("radix/sort")
local sort_pairs = use("radix/pairs")

local BITS = 8
local PREFERRED = { workgroup = 384, items = 14, residents = 2 }

return {
  summary = "Four passes of 8 bits, ranked by ballots and written in runs",
  atomics = "workgroup",
  ordered = true,
  tunables = sort.tunables(PREFERRED),
  defaults = function(_, tune, device)
    return sort.defaults(PREFERRED, BITS, tune, device)
  end,
  plan = function(job, tune, device)
    return sort_pairs(job, BITS, tune, device)
  end,
}
