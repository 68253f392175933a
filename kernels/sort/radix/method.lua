-- Four 8-bit digits, each in the three passes of common/radix/sort.lua: 20 bytes a pair for each
-- digit, 80 in all. Ranks by ballots where the device has subgroup operations.
local dispatch = use("dispatch")
local sort = use("radix/sort")
local sort_pairs = use("radix/pairs")

local WIDE, NARROW = 8, 4
local PREFERRED = { workgroup = 384, items = 14, residents = 2 }

return {
  summary = "Four passes of 8 bits, ranked by ballots and written in runs",
  atomics = "workgroup",
  ordered = true,
  tunables = dispatch.merge(sort.tunables(PREFERRED), { bits = { WIDE, NARROW } }),
  -- A large workgroup of narrow subgroups has room only for the counters of narrow digits.
  defaults = function(_, tune, device)
    local bits = tune.bits == NARROW and NARROW or WIDE
    local chosen = sort.defaults(PREFERRED, bits, tune, device)
    return dispatch.merge(chosen, { bits = sort.fits(chosen, bits, device) and bits or NARROW })
  end,
  plan = function(job, tune, device)
    if tune.bits ~= WIDE and tune.bits ~= NARROW then
      return nil, ("bits must be %d or %d"):format(WIDE, NARROW)
    end
    return sort_pairs(job, tune.bits, tune, device)
  end,
}
