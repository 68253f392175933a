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

local WIDEST = 8

return {
  summary = "A stable radix sort on the tile id's bits alone",
  atomics = "workgroup",
  ordered = true,
  tunables = {
    workgroup = dispatch.workgroups(512),
    items = { 16, 4, 8, 12, 20, 24, 32 },
    bits = { WIDEST, 4, 6 },
    subgroup = dispatch.SUBGROUPS,
    ranking = { 1, 2 },
    matching = { 1, 0 },
  },
  defaults = function(job, tune, device)
    local _, bits = sorted.digits(job, tune.bits or WIDEST)
    return sort.defaults({ workgroup = 512, items = 16 }, bits, tune, device, true)
  end,
  plan = function(job, tune, device)
    if tune.bits > 12 then
      return nil, "a digit has at most 12 bits"
    end
    local count, bits = sorted.digits(job, tune.bits)
    return sorted.plan(job, { count = count, bits = bits }, tune, device)
  end,
}
