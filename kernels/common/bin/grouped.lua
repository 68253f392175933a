-- Planning for the methods that scatter through group.glsl.
local dispatch = use("dispatch")

local grouped = {}

local BUNDLE, STRIPE = 8, 256 -- as in bundle.glsl
local LONGEST_BLOCK = 32768

function grouped.id_bits(tiles)
  return tiles <= 1 << 8 and 8 or tiles <= 1 << 16 and 16 or 32
end

-- Saved ids come in whole stripes of 32 bundles.
function grouped.bundles(n)
  return dispatch.round_up(n, STRIPE) // BUNDLE
end

function grouped.id_bytes(job)
  return math.max(grouped.bundles(job.n), 1) * grouped.id_bits(job.tiles)
end

-- The defines and the subgroup size for a shader that groups by `keys` keys, or nil and why not.
-- With `scans_totals` true it scans the keys' totals itself; with "if it fits", where there is room.
function grouped.shape(keys, scans_totals, tune, device)
  local workgroup, block = tune.workgroup, tune.workgroup * tune.items
  if workgroup % 32 ~= 0 or tune.items % BUNDLE ~= 0 or block > LONGEST_BLOCK then
    return nil, "needs a multiple of 32 invocations and of 8 items, and at most 32768 together"
  end
  local subgroup = dispatch.subgroup_size(tune, device)
  if subgroup and workgroup // subgroup > device.max_subgroups then
    subgroup = nil
  end
  local counters = workgroup * dispatch.power_of_two_above(dispatch.divide_up(keys, workgroup))
  local scan_words = subgroup and workgroup // subgroup or workgroup + workgroup // 4
  local room = device.max_shared_bytes // 4 - (counters + 1) - scan_words - 1
  if room < (scans_totals == true and counters or workgroup) then
    return nil, ("counters for %d keys leave no shared memory to stage in"):format(keys)
  end
  local windows = dispatch.divide_up(tune.items, room // workgroup)
  return {
    subgroup = subgroup,
    defines = {
      WORKGROUP = workgroup,
      ITEMS = tune.items,
      SUBGROUP = subgroup,
      KEYS = counters,
      TWICE = tune.twice or 0,
      WINDOW = dispatch.divide_up(tune.items, windows) * workgroup,
      SCANS_TOTALS = scans_totals and room >= counters,
    },
  }
end

-- A pass that zeroes up to three buffers, given as { name, words }.
function grouped.clear(buffers, device)
  local workgroup = math.min(256, device.max_workgroup)
  local bind, push, words = {}, {}, 0
  for i = 1, 3 do
    bind[i] = (buffers[i] or buffers[1])[1]
    push[i] = buffers[i] and buffers[i][2] or 0
    words = words + push[i]
  end
  return {
    name = "reset",
    shader = "bin/clear.comp",
    defines = { WORKGROUP = workgroup },
    groups = dispatch.fold(dispatch.divide_up(math.max(table.unpack(push)), workgroup), device),
    bind = bind,
    push = push,
    cost = { bytes = 4 * words },
  }
end

-- The pass that saves tile ids in "ids" and counts them into `spec.counts`, in about `spec.groups`
-- workgroups. `spec.fine_bits` low bits are left out of the count, and `spec.slab` features, a
-- power of two, are counted together.
function grouped.count(job, spec, device)
  local workgroup = math.min(spec.workgroup or 1024, device.max_workgroup)
  workgroup = dispatch.power_of_two_below(workgroup)
  local bundles = grouped.bundles(job.n)
  local keys = dispatch.divide_up(job.tiles, 1 << spec.fine_bits)
  local span = dispatch.power_of_two_above(dispatch.divide_up(bundles, spec.groups))
  span = math.min(math.max(span, workgroup), spec.slab // BUNDLE)
  local groups = dispatch.divide_up(bundles, span)
  return {
    name = "count",
    shader = "bin/count.comp",
    defines = {
      WORKGROUP = workgroup,
      KEYS = dispatch.power_of_two_above(math.max(keys, 256)),
      ID_BITS = grouped.id_bits(job.tiles),
      FINE_BITS = spec.fine_bits,
    },
    groups = dispatch.fold(groups, device),
    bind = { "grid", "points", "ids", spec.counts },
    push = { bundles, span, dispatch.divide_up(job.n, spec.slab), spec.slab // BUNDLE // span },
    cost = { bytes = 8 * job.n + grouped.id_bytes(job), atomics = groups * keys, addresses = keys },
  }
end

-- The cost of a grouped scatter over `keys` keys that reads `read_bytes`.
function grouped.cost(n, read_bytes, keys, block)
  local runs = dispatch.divide_up(n, block) * math.min(keys, block)
  return { bytes = read_bytes + 4 * n, atomics = runs, addresses = keys, scattered = runs }
end

return grouped
