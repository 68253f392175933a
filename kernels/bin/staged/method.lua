-- One level of grouping, for as many tiles as shared memory has counters for. bin/split has no such
-- limit.
--
-- 1. reset    zero the counts and the cursors
-- 2. count    read 8 bytes a feature, save its tile id in 2 (in 1 up to 256 tiles), and list each
--             block's runs
-- 3. scan     only with scan=apart; otherwise each scatter workgroup scans the counts itself
-- 4. scatter  read the id, group the block in shared memory, and write 4 bytes a feature, in runs
--
--   residents  how many scatter workgroups should fit in a core's shared memory together
local clear = use("clear")
local dispatch = use("dispatch")
local grouped = use("bin/grouped")
local scan = use("scan")

local FUSED_BUFFERS = 6
local FEW_BLOCKS = 2048

local function defaults(job, tune, device)
  local chosen = grouped.defaults(job, job.tiles, tune, device)
  chosen.scan = job.n <= FEW_BLOCKS * chosen.workgroup * chosen.items and "fused" or "apart"
  return chosen
end

local function plan(job, tune, device)
  local may_fuse = tune.scan == "fused" and device.max_storage_buffers >= FUSED_BUFFERS
  local shape, why = grouped.scatter_shape(job.tiles, may_fuse and "if it fits", tune, device)
  if not shape then
    return nil, why
  end
  local block, fused = tune.workgroup * tune.items, shape.defines.SCANS_TOTALS
  local blocks = grouped.blocks(job, tune)
  local counting = { ids = "ids", counts = "counts", wave = grouped.wave(tune.workgroup) }
  local planned = {
    scratch = {
      ids = grouped.id_bytes(job),
      runs = 4 * blocks * job.tiles,
      cursor = 4 * job.tiles,
    },
    passes = {
      clear({ { "counts", job.tiles }, fused and { "cursor", job.tiles } or nil }, device),
      grouped.count(job, counting, tune, device),
    },
  }
  if not fused then
    scan.add(
      planned,
      { input = "counts", output = "starts", copy = "cursor", count = job.tiles },
      device
    )
  end
  local scatter = {
    name = "scatter",
    shader = "bin/scatter.comp",
    bind = { "grid", "ids", "runs", "cursor", "binned", "counts", "starts" },
    cost = grouped.scatter_cost(job.n, grouped.id_bytes(job), job.tiles, block),
  }
  table.insert(planned.passes, grouped.over_blocks(scatter, shape, job, counting, tune, device))
  return planned
end

return {
  summary = "Saves tile ids, groups them in shared memory and writes runs; a few thousand tiles",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(1024),
    items = { 32, 8, 16, 64 },
    scan = { "fused", "apart" },
    residents = { 1, 2, 4 },
  },
  defaults = defaults,
  plan = plan,
}
