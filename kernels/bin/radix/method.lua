-- A stable radix sort on the tile id's bits alone, in digits of at most `bits`. Where they fit, the
-- digits still to come share one word with the index. With two digits, a feature then costs:
--
-- 1. keys       read 8 bytes and write 4, counting the first digit
-- 2. scatter    read 4 and write 4, after a scan of the counts
-- 3. histogram  read 4
-- 4. scatter    read 4 and write 4, after a scan of the counts
-- 5. table      search for each tile's start
local dispatch = use("dispatch")
local sort = use("radix/sort")
local sorted = use("bin/sorted")

local WIDEST, NARROW, MOST_BITS = sorted.NARROW, 4, 12
local PREFERRED = sorted.FOR_NARROW

return {
  summary = "A stable radix sort on the tile id's bits alone",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = dispatch.merge(sort.tunables(PREFERRED), { bits = { WIDEST, NARROW, 6 } }),
  defaults = function(job, tune, device)
    local _, bits = sorted.digits(job, math.min(tune.bits or WIDEST, MOST_BITS))
    local chosen = sort.defaults(PREFERRED, bits, tune, device)
    return dispatch.merge(chosen, { bits = sort.fits(chosen, bits, device) and WIDEST or NARROW })
  end,
  plan = function(job, tune, device)
    if tune.bits > MOST_BITS then
      return nil, ("a digit has at most %d bits"):format(MOST_BITS)
    end
    local count, bits = sorted.digits(job, tune.bits)
    return sorted.plan(job, { count = count, bits = bits }, tune, device)
  end,
}
