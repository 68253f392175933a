-- Planning for the methods that scatter through tally.glsl and group.glsl.
local dispatch = use("dispatch")

local grouped = {}

local BUNDLE, STRIDE = 8, 32 -- as in bundle.glsl
local LONGEST_BLOCK, SHORTEST_BLOCK = 32768, 2048
local ONE_WAVE = 128 -- of the longest blocks, which fills a large GPU
local MANY_ITEMS = 64

function grouped.id_bits(tiles)
  return tiles <= 1 << 8 and 8 or tiles <= 1 << 16 and 16 or 32
end

-- Saved ids come in whole stripes of 32 bundles.
function grouped.id_bytes(job, stride)
  local ids = dispatch.round_up(math.max(job.n, 1), BUNDLE * (stride or STRIDE))
  return ids // BUNDLE * grouped.id_bits(job.tiles)
end

-- The subgroup size for workgroup_scan.glsl, if it can have one, and its shared words.
local function scanning(workgroup, device, size)
  local subgroup = dispatch.subgroup_size({ workgroup = workgroup, subgroup = size }, device)
  if subgroup and not dispatch.is_swiftshader(device) then
    return subgroup, workgroup // subgroup
  end
  return nil, workgroup + workgroup // 4
end

local function counters_for(keys, workgroup)
  return workgroup * dispatch.power_of_two_above(dispatch.divide_up(keys, workgroup))
end

-- The defines and the subgroup size of a shader that includes group.glsl, or nil and why not.
-- With `scans_totals` true it scans the keys' totals itself; with "if it fits", given room.
function grouped.scatter_shape(keys, scans_totals, tune, device)
  local workgroup, block = tune.workgroup, tune.workgroup * tune.items
  if workgroup % 32 ~= 0 or tune.items % BUNDLE ~= 0 or block > LONGEST_BLOCK then
    return nil, "needs a multiple of 32 invocations and of 8 items, and at most 32768 together"
  end
  local subgroup, scan_words = scanning(workgroup, device, tune.subgroup)
  local counters = counters_for(keys, workgroup)
  local budget = dispatch.shared_budget(tune.residents, device) // 4
  local room = (budget - counters - scan_words - 2) // 32 * 32
  if room < (scans_totals == true and counters or workgroup) then
    return nil, ("counters for %d keys leave no shared memory to stage in"):format(keys)
  end
  local scans = scans_totals and room >= counters
  local window = dispatch.round_up(dispatch.divide_up(block, dispatch.divide_up(block, room)), 32)
  return {
    subgroup = subgroup,
    room = room,
    defines = {
      WORKGROUP = workgroup,
      ITEMS = tune.items,
      SUBGROUP = subgroup,
      KEYS = counters,
      WINDOW = window,
      STAGE_WORDS = math.max(window, scans and counters or 0),
      SCANS_TOTALS = scans,
    },
  }
end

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

-- The workgroups that a small frame is spread over.
function grouped.wave(workgroup)
  return workgroup > 256 and ONE_WAVE or 2 * ONE_WAVE
end

-- A workgroup, items and residents for grouping by `keys` keys. `shortest_block` is optional.
function grouped.defaults(job, keys, tune, device, shortest_block)
  local workgroup, block, residents = preferred(keys)
  workgroup = math.min(workgroup, device.max_workgroup, device.cpu and 256 or 1024)
  local share = dispatch.divide_up(job.n, grouped.wave(tune.workgroup or workgroup))
  block = math.min(block, math.max(share, shortest_block or SHORTEST_BLOCK))
  workgroup =
    math.min(workgroup, dispatch.power_of_two_above(block) // 8, LONGEST_BLOCK // (tune.items or 8))
  workgroup = tune.workgroup or dispatch.power_of_two_below(math.max(workgroup, 32))
  local most_items =
    math.min(device.cpu and 8 or 64, math.max(LONGEST_BLOCK // workgroup // 8 * 8, 8))
  local items = tune.items
    or math.min(dispatch.round_up(dispatch.divide_up(block, workgroup), 8), most_items)
  local chosen = { workgroup = workgroup, items = items, residents = residents }
  if not grouped.scatter_shape(keys, true, chosen, device) then
    chosen.residents = 1
  end
  return chosen
end

-- The defines and the subgroup size of a shader that includes tally.glsl.
function grouped.tally_shape(keys, tune, device)
  local block = tune.workgroup * tune.items
  local workgroup = dispatch.power_of_two_below(tune.workgroup)
  local subgroup = scanning(workgroup, device)
  return {
    subgroup = subgroup,
    defines = {
      WORKGROUP = workgroup,
      SUBGROUP = subgroup,
      KEYS = counters_for(keys, workgroup),
      BLOCK = block,
    },
  }
end

function grouped.blocks(job, tune)
  return math.max(dispatch.divide_up(job.n, tune.workgroup * tune.items), 1)
end

-- Completes a pass whose shader includes blocks.glsl. `spec` has:
--   wave       the workgroups that a small frame is spread over
--   fine_bits  optional: the low bits of a tile id that are left out of its key
--   slabs, pieces  optional, for bin/split
function grouped.over_blocks(pass, shape, job, spec, tune, device)
  local blocks = grouped.blocks(job, tune)
  return dispatch.merge(pass, {
    defines = dispatch.merge(shape.defines, pass.defines or {}, {
      ID_BITS = grouped.id_bits(job.tiles),
      FINE_BITS = spec.fine_bits or 0,
      SLABS = spec.slabs or 1,
      ROW = tune.workgroup * BUNDLE,
    }),
    subgroup = shape.subgroup,
    groups = dispatch.fold(blocks, device),
    push = { job.n, job.tiles, math.min(spec.wave, blocks), spec.pieces or 0 },
  })
end

-- The pass that saves tile ids in `spec.ids`, counts their keys into `spec.counts` and lists each
-- block's runs in "runs". `spec.in_order` is the subgroup size of an ordered scatter.
function grouped.count(job, spec, tune, device)
  local keys = dispatch.divide_up(job.tiles, 1 << (spec.fine_bits or 0))
  local blocks = grouped.blocks(job, tune)
  local pass = {
    name = "count",
    shader = "bin/count.comp",
    defines = { TOGETHER = tune.items >= MANY_ITEMS and 2 or 1, IN_ORDER = spec.in_order },
    bind = { "grid", "points", spec.ids, spec.counts, "runs" },
    cost = { bytes = 8 * job.n + grouped.id_bytes(job) + 4 * blocks * keys },
  }
  if not spec.in_order then
    pass.cost.atomics, pass.cost.addresses = blocks * keys, keys
  end
  return grouped.over_blocks(pass, grouped.tally_shape(keys, tune, device), job, spec, tune, device)
end

-- The cost of a grouped scatter over `keys` keys that reads `read_bytes` of features.
function grouped.scatter_cost(n, read_bytes, keys, block)
  local blocks = dispatch.divide_up(n, block)
  return {
    bytes = read_bytes + 4 * n + 4 * blocks * keys,
    atomics = blocks * math.min(keys, block),
    addresses = keys,
    scattered = blocks * math.min(keys, block),
  }
end

return grouped
