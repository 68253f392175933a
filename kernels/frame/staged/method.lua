-- bin/staged, with the filter and the sums in its count. Each block keeps its own list of
-- survivors, so no pass waits to learn how many there are.
--
-- 1. reset    zero the total, the counts, the sums and the cursors
-- 2. count    read 12 bytes a feature and write 4 a survivor; count and sum them by tile
-- 3. scan     only where shared memory is short; otherwise each scatter workgroup scans the counts
-- 4. scatter  read 4 bytes a survivor, group the block in shared memory, and write 4, in runs;
--             divide each tile's sums by its count
--
-- The tunables are those of bin/staged.
local clear = use("clear")
local dispatch = use("dispatch")
local frame = use("frame/plan")
local grouped = use("bin/grouped")
local scan = use("scan")

local GRID, QUERY = frame.GRID, frame.QUERY
local SHORTEST_BLOCK = 4096 -- fewer blocks add fewer sums to the totals
local TILE_WORDS = 5 -- two sums of two words, and a cursor
local TALLY_BYTES, SCAN_BYTES = 12, 6 -- shared, for each tile and at most for each invocation

-- Whether shared memory holds two sums beside each count. If not, they take global atomics.
local function shares_sums(job, tune, device)
  local defines = grouped.tally_shape(job.tiles, tune, device).defines
  return TALLY_BYTES * defines.KEYS + SCAN_BYTES * defines.WORKGROUP <= device.max_shared_bytes
end

local function count_pass(job, spread, tune, device)
  local shape = grouped.tally_shape(job.tiles, tune, device)
  local runs = grouped.blocks(job, tune) * job.tiles
  return grouped.over_blocks({
    name = "count",
    shader = "count.comp",
    defines = { SHARES_SUMS = shares_sums(job, tune, device) },
    bind = { GRID, "sums", QUERY, "points", "attrs", "kept", "runs", "counts", "total" },
    cost = {
      bytes = 12 * job.n + 4 * frame.survivors(job) + 4 * runs,
      atomics = 3 * runs,
      addresses = 3 * job.tiles,
    },
  }, shape, job, spread, tune, device)
end

local function scatter_pass(job, shape, spread, tune, device)
  local kept, count = frame.survivors(job), grouped.blocks(job, tune)
  local runs = math.min(count * job.tiles, kept)
  local pass = grouped.over_blocks({
    name = "scatter",
    shader = "scatter.comp",
    bind = { GRID, "sums", "kept", "runs", "counts", "starts", "binned", "centroids" },
    cost = {
      bytes = 8 * kept + (4 * count + 28) * job.tiles,
      atomics = runs,
      addresses = job.tiles,
      scattered = runs,
    },
  }, shape, job, spread, tune, device)
  pass.groups = dispatch.fold(count + 1, device)
  return pass
end

local function plan(job, tune, device)
  local shape, why = grouped.scatter_shape(job.tiles, "if it fits", tune, device)
  if not shape then
    return nil, why
  end
  local spread, blocks = { wave = grouped.wave(tune.workgroup) }, grouped.blocks(job, tune)
  local zeroed = { { "sums", TILE_WORDS * job.tiles }, { "counts", job.tiles }, { "total", 1 } }
  local planned = {
    scratch = {
      kept = 4 * (job.n + blocks),
      runs = 4 * blocks * job.tiles,
      sums = 4 * TILE_WORDS * job.tiles,
    },
    passes = { clear(zeroed, device), count_pass(job, spread, tune, device) },
  }
  if not shape.defines.SCANS_TOTALS then
    scan.add(planned, { input = "counts", output = "starts", count = job.tiles }, device)
  end
  table.insert(planned.passes, scatter_pass(job, shape, spread, tune, device))
  return planned
end

return {
  summary = "Filters, counts and sums in one pass, then writes runs; a few thousand tiles",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(1024),
    items = { 32, 8, 16, 64 },
    residents = { 1, 2, 4 },
  },
  defaults = function(job, tune, device)
    return grouped.defaults(job, job.tiles, tune, device, SHORTEST_BLOCK)
  end,
  plan = plan,
}
