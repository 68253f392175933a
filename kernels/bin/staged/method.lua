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

local ONE_SLAB_BITS = 31
local FUSED_BUFFERS = 6
local LONGEST_BLOCK, SHORTEST_BLOCK = 32768, 2048
local ONE_WAVE, FEW_BLOCKS = 128, 2048 -- blocks; a wave of the largest fills a large GPU

-- More tiles need a longer block to keep runs long. Fewer do better with a short one, which lets
-- several workgroups overlap on a core.
local function preferred(tiles)
  if tiles <= 32 then
    return 256, 4096, 4
  elseif tiles <= 128 then
    return 512, 16384, 2
  end
  return 1024, LONGEST_BLOCK, 1
end

local function wave(workgroup)
  return workgroup > 256 and ONE_WAVE or 2 * ONE_WAVE
end

local function defaults(job, tune, device)
  local workgroup, block, residents = preferred(job.tiles)
  workgroup = math.min(workgroup, device.max_workgroup, device.cpu and 256 or 1024)
  local share = dispatch.divide_up(job.n, wave(tune.workgroup or workgroup))
  block = math.min(block, math.max(share, SHORTEST_BLOCK))
  workgroup =
    math.min(workgroup, dispatch.power_of_two_above(block) // 8, LONGEST_BLOCK // (tune.items or 8))
  workgroup = tune.workgroup or dispatch.power_of_two_below(math.max(workgroup, 32))
  local most_items =
    math.min(device.cpu and 8 or 64, math.max(LONGEST_BLOCK // workgroup // 8 * 8, 8))
  local items = tune.items
    or math.min(dispatch.round_up(dispatch.divide_up(block, workgroup), 8), most_items)
  local chosen = { workgroup = workgroup, items = items, residents = residents }
  if not grouped.scatter_shape(job.tiles, true, chosen, device) then
    chosen.residents = 1
  end
  chosen.scan = job.n <= FEW_BLOCKS * workgroup * items and "fused" or "apart"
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
  local counting = {
    ids = "ids",
    counts = "counts",
    fine_bits = 0,
    slab_bits = ONE_SLAB_BITS,
    wave = wave(tune.workgroup),
  }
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
    shader = "scatter.comp",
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
