-- bin/staged, with the filter and the sums in its count. Each block keeps its own list of
-- survivors, so no pass waits to learn how many there are.
--
-- 1. reset    zero the total, the counts, the sums and the cursors; not with scan=summed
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
local TILE_WORDS = 5 -- two sums of two words, and a cursor
local TALLY_BYTES, SCAN_BYTES = 12, 6 -- shared, for each tile and at most for each invocation

-- Whether shared memory holds two sums beside each count. If not, they take global atomics.
local function shares_sums(job, tune, device)
  local defines = grouped.tally_shape(job.tiles, tune, device).defines
  return TALLY_BYTES * defines.KEYS + SCAN_BYTES * defines.WORKGROUP <= device.max_shared_bytes
end

local function count_pass(job, blocks, tune, device)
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
  }, shape, job, blocks, tune, device)
end

local function scatter_pass(job, shape, blocks, tune, device)
  local kept, count = frame.survivors(job), grouped.blocks(job, tune)
  local runs = math.min(count * job.tiles, kept)
  local pass = grouped.over_blocks({
    name = "scatter",
    shader = "scatter.comp",
    bind = { GRID, "sums", "kept", "runs", "counts", "starts", "binned", "centroids", "total" },
    cost = {
      bytes = 8 * kept + (4 * count + 28) * job.tiles,
      atomics = runs,
      addresses = job.tiles,
      scattered = runs,
    },
  }, shape, job, blocks, tune, device)
  pass.groups = dispatch.fold(count + 1, device)
  return pass
end

local function too_many_to_sum(job, shape, tune, device)
  return grouped.too_many_to_sum(job, shape, tune)
    or not shares_sums(job, tune, device) and "scan=summed needs more shared memory"
end

local function plan(job, tune, device)
  local shape, why = grouped.scatter_shape(job.tiles, "if it fits", tune, device)
  why = why or tune.scan == "summed" and too_many_to_sum(job, shape, tune, device)
  if why then
    return nil, why
  end
  local blocks = { wave = grouped.wave(tune.workgroup), few = tune.scan == "summed" }
  local zeroed = { { "sums", TILE_WORDS * job.tiles }, { "counts", job.tiles }, { "total", 1 } }
  local planned = {
    scratch = {
      kept = 4 * (job.n + grouped.blocks(job, tune)),
      runs = 4 * grouped.blocks(job, tune) * job.tiles,
      sums = 4 * (blocks.few and 2 * grouped.blocks(job, tune) or TILE_WORDS) * job.tiles,
    },
    passes = { count_pass(job, blocks, tune, device) },
  }
  if not blocks.few then
    table.insert(planned.passes, 1, clear(zeroed, device))
  end
  if not shape.defines.SCANS_TOTALS then
    scan.add(planned, { input = "counts", output = "starts", count = job.tiles }, device)
  end
  table.insert(planned.passes, scatter_pass(job, shape, blocks, tune, device))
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
    scan = { "fused", "summed" },
  },
  defaults = function(job, tune, device)
    return grouped.defaults(job, job.tiles, tune, device)
  end,
  plan = plan,
}
