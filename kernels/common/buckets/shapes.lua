-- The tunables of plan.lua, and the sizes that follow from them.
--
--   workgroup, items  a block of the pass that groups
--   sorters, sorts    the same for the pass that finishes: the room for a bucket
--   samples           for each bucket. More make the buckets' sizes more even
--   fill              the percentage of its room that the average bucket takes. Past 100 most
--                     overflow, which is how that path gets verified
local dispatch = use("dispatch")
local lists = use("lists/plan")

local shapes = {}

local LANES = 32 -- of a team, as in lists/bins.glsl
local LISTS = 24 -- of samples, which take time as their square to merge

-- Preferred tunables, for up to `most` keys. Fewer keys need short blocks to fill a large device.
-- More need long ones, or their runs would be short.
local LADDER = {
  { most = 400 << 10, workgroup = 512, items = 5, sorters = 512, sorts = 5, samples = 32 },
  { most = 800 << 10, workgroup = 512, items = 7, sorters = 512, sorts = 7, samples = 32 },
  { most = 5 << 19, workgroup = 512, items = 9, sorters = 512, sorts = 9, samples = 32 },
  { most = 8 << 20, workgroup = 512, items = 9, sorters = 1024, sorts = 11, samples = 64 },
  { most = 11 << 20, workgroup = 512, items = 11, sorters = 1024, sorts = 11, samples = 64 },
  { most = math.huge, workgroup = 1024, items = 11, sorters = 1024, sorts = 11, samples = 64 },
}
local CPU_WORKGROUP, MOST_ITEMS = 128, 13

shapes.tunables = {
  workgroup = dispatch.workgroups(512),
  items = { 9, 3, 5, 7, 11 },
  sorters = dispatch.workgroups(1024),
  sorts = { 11, 3, 5, 7, 9 },
  samples = { 64, 32, 48 },
  fill = { 62, 300 },
  subgroup = dispatch.SUBGROUPS,
  ahead = {0}, flock = {32}, when = {1},
}

-- A bucket's size has a gamma distribution. With this fill, about one in 70,000 overflows.
local function safe_fill(samples)
  return math.floor(100 / (1 + 1.4 / math.sqrt(samples) - 1 / (9 * samples)) ^ 3 + 0.5)
end

-- A pass's defines for a block of that shape.
local function block_defines(workgroup, items, tune, device)
  local subgroup = dispatch.subgroup_size({ workgroup = workgroup, subgroup = tune.subgroup }, device)
  return { WORKGROUP = workgroup, ITEMS = items, SUBGROUP = subgroup }
end

-- The fewest teams that can share a bin of each bucket, and the bins that a bucket then has. An odd
-- number of those spreads a team over all banks.
local function turns_for(buckets, tune)
  local teams = tune.workgroup // LANES
  for turns = 1, teams do
    local bins = dispatch.divide_up(teams, turns) | 1
    if bins * buckets < tune.workgroup * tune.items then
      return turns, bins
    end
  end
  return nil
end

-- The tunables of the lists of `count` samples.
local function lists_for(count, tune, device)
  local length = dispatch.divide_up(count, LISTS)
  local workgroup = math.min(length > 3584 and 1024 or length > 1792 and 512 or 256, tune.sorters)
  local chosen = { workgroup = workgroup, subgroup = tune.subgroup }
  chosen.items = math.min(math.max(dispatch.divide_up(length, workgroup) | 1, 3), 11)
  while chosen.items > 1 and lists.block_objection(chosen, 0, device) do
    chosen.items = chosen.items - 2
  end
  return chosen
end

-- At worst, one workgroup merges all keys.
local function worst_iterations(n, shape, tune)
  local share = dispatch.divide_up(n, tune.sorters)
  return (share + 32) * (dispatch.bits_for(n) + 8) + shape.finish.RUNS_EACH * shape.block
end

local function objection(tune, device)
  local finisher = { workgroup = tune.sorters, items = tune.sorts, subgroup = tune.subgroup }
  local bucket = tune.sorters * tune.sorts * tune.fill // 100
  local why = lists.block_objection(tune, 0, device)
    or lists.block_objection(finisher, tune.sorters * tune.sorts // LANES, device)
  if not why and (tune.samples < 1 or bucket < 2 * tune.samples or bucket >= 1 << 16) then
    return "a bucket must have from two keys for each sample to 64K"
  end
  return why
end

-- The sizes for `n` keys, or nil and why not.
function shapes.of(n, tune, device)
  local why = objection(tune, device)
  if why then
    return nil, why
  end
  local block, bucket = tune.workgroup * tune.items, tune.sorters * tune.sorts * tune.fill // 100
  local buckets, blocks = math.max(dispatch.divide_up(n, bucket), 1), dispatch.divide_up(n, block)
  local levels, turns, bins = math.max(dispatch.bits_for(buckets), 1), turns_for(buckets, tune)
  -- Samples come from stretches of the input, and any that lie in a block may be splitters.
  local own_splitters = math.min(block // (bucket // (2 * tune.samples)) + 2, buckets)
  if not turns or (1 << levels) + 2 * own_splitters > block then
    return nil, "the buckets of so many keys do not fit in a block"
  end
  local shape = {
    block = block,
    blocks = blocks,
    buckets = buckets,
    sampling = { BUCKET = bucket, OVERSAMPLE = tune.samples, LEVELS = levels },
    lists = lists_for(buckets * tune.samples, tune, device),
    group = block_defines(tune.workgroup, tune.items, tune, device),
    finish = block_defines(tune.sorters, tune.sorts, tune, device),
  }
  shape.group.TURNS, shape.group.BINS_EACH = turns, bins
  shape.finish.RUNS_EACH = math.max(dispatch.divide_up(blocks, tune.sorters), 1)
  if worst_iterations(n, shape, tune) > device.max_iterations then
    return nil, "one bucket of all the keys would pass the device's limit on loops"
  end
  return shape
end

-- The nearest to a preferred block that the device takes, where `chosen` lacks those tunables.
local function fit(chosen, rung, workgroup, items, device)
  local preferred = device.cpu and CPU_WORKGROUP or rung[workgroup]
  local block = { subgroup = chosen.subgroup }
  block.workgroup = chosen[workgroup] or dispatch.subgroup_workgroup(preferred, chosen, device)
  local wanted = device.cpu and rung[items] or rung[workgroup] * rung[items] // math.max(block.workgroup, 1)
  block.items = math.min(wanted | 1, MOST_ITEMS)
  while block.items > 1 and lists.block_objection(block, block.workgroup * block.items // LANES, device) do
    block.items = block.items - 2
  end
  chosen[workgroup], chosen[items] = block.workgroup, chosen[items] or block.items
end

-- Tunables for `n` keys, where `tune` names none: the first rung that takes them.
function shapes.defaults(n, tune, device)
  local chosen
  for _, rung in ipairs(LADDER) do
    chosen = dispatch.merge({ samples = rung.samples, subgroup = 0, ahead = 0, flock = 32, when = 1 }, tune)
    fit(chosen, rung, "workgroup", "items", device)
    fit(chosen, rung, "sorters", "sorts", device)
    chosen.fill = chosen.fill or safe_fill(math.max(chosen.samples, 1))
    if n <= rung.most and shapes.of(n, chosen, device) then
      break
    end
  end
  return chosen
end

return shapes
