-- An ordered counting sort: each block's count of each tile is scanned, and ballots rank the
-- features within a block. That takes a counter for each tile and subgroup in shared memory; past
-- that many tiles it takes a second round, as bin/radix does.
--
-- 1. keys     read 8 bytes a feature and write 4, counting each block's tiles
-- 2. offsets  scan the block-by-tile counts, which also gives the tile table
-- 3. scatter  read 4 bytes and write 4, in runs
local sort = use("radix/sort")
local sorted = use("bin/sorted")

local WIDEST, NARROWEST = 10, 4
local PREFERRED = { workgroup = 256, items = 32, residents = 1 }

return {
  summary = "An ordered counting sort, in one round where shared memory allows",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = sort.tunables(PREFERRED),
  defaults = function(job, tune, device)
    local _, bits = sorted.digits(job, WIDEST)
    return sort.defaults(PREFERRED, bits, tune, device)
  end,
  plan = function(job, tune, device)
    local widest = WIDEST
    while widest > NARROWEST and not sort.fits(tune, widest, device) do
      widest = widest - 1
    end
    local count, bits = sorted.digits(job, widest)
    return sorted.plan(job, { count = count, bits = bits }, tune, device)
  end,
}
