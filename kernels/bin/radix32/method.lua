-- Binning with a general sort: a 32-bit key of the tile id above the position within the tile. The
-- output is the same on every run, but is not in input order.
--
-- 1. keys   read 8 bytes a feature and write 4, counting the first digit
-- 2. sort   four 8-bit digits, as sort/radix: 68 bytes a feature
-- 3. table  search for each tile's start
local sort = use("radix/sort")
local sorted = use("bin/sorted")

local BITS = 8
local PREFERRED = { workgroup = 512, items = 10, residents = 2 }

return {
  summary = "A four-pass radix sort on a 32-bit key of tile and position",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = sort.tunables(PREFERRED),
  defaults = function(_, tune, device)
    return sort.defaults(PREFERRED, BITS, tune, device)
  end,
  plan = function(job, tune, device)
    return sorted.plan(job, { count = 32 // BITS, bits = BITS, by_position = true }, tune, device)
  end,
}
