-- Planning for the methods that scatter through tally.glsl and group.glsl.
local dispatch = use("dispatch")

local grouped = {}

local BUNDLE, STRIPE = 8, 256 -- as in bundle.glsl
local LONGEST_BLOCK = 32768
local MANY_ITEMS = 64

function grouped.id_bits(tiles)
  return tiles <= 1 << 8 and 8 or tiles <= 1 << 16 and 16 or 32
end

-- Saved ids come in whole stripes of 32 bundles.
function grouped.id_bytes(job)
  return dispatch.round_up(math.max(job.n, 1), STRIPE) // BUNDLE * grouped.id_bits(job.tiles)
end

-- The subgroup size for workgroup_scan.glsl, if it can have one, and its shared words.
local function scanning(workgroup, device)
  local subgroup = dispatch.subgroup_size({ workgroup = workgroup }, device)
  if subgroup then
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
  local subgroup, scan_words = scanning(workgroup, device)
  local counters = counters_for(keys, workgroup)
  local budget = dispatch.shared_budget(tune.residents, device) // 4
  local room = (budget - counters - scan_words - 2) // 32 * 32
  if room < (scans_totals == true and counters or workgroup) then
    return nil, ("counters for %d keys leave no shared memory to stage in"):format(keys)
  end
  local scans = scans_totals and room >= counters
  local windows = dispatch.divide_up(block, room)
  return {
    subgroup = subgroup,
    defines = {
      WORKGROUP = workgroup,
      ITEMS = tune.items,
      SUBGROUP = subgroup,
      KEYS = counters,
      WINDOW = dispatch.round_up(dispatch.divide_up(block, windows), 32),
      SCANS_TOTALS = scans,
    },
  }
end

-- The same for a shader that includes tally.glsl.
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

-- Completes a pass whose shader includes blocks.glsl. `spec.fine_bits` low bits of a tile id are
-- left out of its key, each 2^`spec.slab_bits` features are counted apart, and a small frame is
-- spread over `spec.wave` workgroups.
function grouped.over_blocks(pass, shape, job, spec, tune, device)
  local blocks = grouped.blocks(job, tune)
  local slabs = math.max(dispatch.divide_up(job.n, 1 << spec.slab_bits), 1)
  return dispatch.merge(pass, {
    defines = dispatch.merge(shape.defines, pass.defines or {}, {
      ID_BITS = grouped.id_bits(job.tiles),
      FINE_BITS = spec.fine_bits,
      ROW = tune.workgroup * BUNDLE,
    }),
    subgroup = shape.subgroup,
    groups = dispatch.fold(blocks, device),
    push = { job.n, job.tiles, math.min(spec.wave, blocks), slabs, spec.slab_bits },
  })
end

-- The pass that saves tile ids in `spec.ids`, counts their keys into `spec.counts` and lists each
-- block's runs in "runs".
function grouped.count(job, spec, tune, device)
  local keys, blocks = dispatch.divide_up(job.tiles, 1 << spec.fine_bits), grouped.blocks(job, tune)
  local pass = {
    name = "count",
    shader = "bin/count.comp",
    defines = { TOGETHER = tune.items >= MANY_ITEMS and 2 or 1 },
    bind = { "grid", "points", spec.ids, spec.counts, "runs" },
    cost = {
      bytes = 8 * job.n + grouped.id_bytes(job) + 4 * blocks * keys,
      atomics = blocks * keys,
      addresses = keys,
    },
  }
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
