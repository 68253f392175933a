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
local LISTS = 24 -- of samples; merging them takes time as their square
local CPU_WORKGROUP, MOST_ITEMS, MOST_LISTED = 128, 13, 11
local MOST_ON_GCN = 9 -- in a large workgroup, more spill registers on AMD's older GPUs
local ROOM_FOR_ITEMS = 8 -- with less for each invocation, much of the shared memory would go unused

-- Preferred tunables, for up to `most` keys. Few keys need short blocks to fill a large device.
-- Many need long ones, or their runs would be short.
local LADDER = {
  { most = 400 << 10, workgroup = 512, items = 5, sorters = 512, sorts = 5, samples = 32 },
  { most = 800 << 10, workgroup = 512, items = 7, sorters = 512, sorts = 7, samples = 32 },
  { most = 2 << 20, workgroup = 512, items = 9, sorters = 1024, sorts = 7, samples = 48 },
  { most = 8 << 20, workgroup = 512, items = 9, sorters = 1024, sorts = 11, samples = 64 },
  { most = 11 << 20, workgroup = 512, items = 11, sorters = 1024, sorts = 11, samples = 64 },
  { most = math.huge, workgroup = 1024, items = 11, sorters = 1024, sorts = 11, samples = 64 },
}
-- WGSL's checks take registers, which leaves room for fewer items. This is a browser's third rung.
local FOR_BROWSERS =
  { most = 5 << 20, workgroup = 512, items = 7, sorters = 1024, sorts = 9, samples = 48 }

shapes.tunables = {
  workgroup = dispatch.workgroups(512),
  items = { 9, 3, 5, 7, 11 },
  sorters = dispatch.workgroups(1024),
  sorts = { 11, 3, 5, 7, 9 },
  samples = { 64, 32, 48 },
  fill = { 62, 300 },
  subgroup = dispatch.SUBGROUPS,
}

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

-- A block as lists/plan.lua takes it.
local function block_of(workgroup, items, tune)
  return { workgroup = workgroup, items = items, subgroup = tune.subgroup }
end

-- `finish` keeps a bit for each place beside its block.
local function block_objection(block, device)
  return lists.block_objection(block, block.workgroup * block.items // LANES, device)
end

-- The block, with an odd number of items, and no more than fit.
local function fitted(block, device)
  block.items = block.items | 1
  while block.items > 1 and block_objection(block, device) do
    block.items = block.items - 2
  end
  return block
end

local function lists_for(samples, tune, device)
  local length = dispatch.divide_up(samples, LISTS)
  local wanted = length > 7 * 512 and 1024 or length > 7 * 256 and 512 or 256
  local workgroup = math.min(wanted, tune.sorters)
  local items = math.min(math.max(dispatch.divide_up(length, workgroup), 3), MOST_LISTED)
  return fitted(block_of(workgroup, items, tune), device)
end

local function defines_of(block, device)
  local subgroup = dispatch.subgroup_size(block, device)
  return { WORKGROUP = block.workgroup, ITEMS = block.items, SUBGROUP = subgroup }
end

-- At worst, one workgroup copies and merges all keys.
local function worst_iterations(n, shape, tune)
  local share = dispatch.divide_up(n, tune.sorters)
  return (share + LANES) * (dispatch.bits_for(n) + 8) + shape.finish.RUNS_EACH * shape.block
end

-- The sizes for `n` keys, or nil and why not.
function shapes.of(n, tune, device)
  local group = block_of(tune.workgroup, tune.items, tune)
  local finish = block_of(tune.sorters, tune.sorts, tune)
  local block, bucket = tune.workgroup * tune.items, tune.sorters * tune.sorts * tune.fill // 100
  local why = block_objection(group, device) or block_objection(finish, device)
  if why then
    return nil, why
  elseif tune.samples < 1 or bucket < 2 * tune.samples or bucket >= 1 << 16 then
    return nil, "a bucket must have from two keys for each sample to 64K"
  end
  local buckets = math.max(dispatch.divide_up(n, bucket), 1)
  local levels, turns, bins = math.max(dispatch.bits_for(buckets), 1), turns_for(buckets, tune)
  -- Samples come from stretches of the input, and all that lie in a block may be splitters.
  local own_splitters = math.min(block // (bucket // (2 * tune.samples)) + 2, buckets)
  if not turns or (1 << levels) + 2 * own_splitters > block then
    return nil, "the buckets of so many keys do not fit in a block"
  end
  local shape = {
    block = block,
    blocks = dispatch.divide_up(n, block),
    buckets = buckets,
    samples = buckets * tune.samples,
    sampling = { BUCKET = bucket, OVERSAMPLE = tune.samples, LEVELS = levels },
    lists = lists_for(buckets * tune.samples, tune, device),
    group = dispatch.merge(defines_of(group, device), { TURNS = turns, BINS_EACH = bins }),
    finish = defines_of(finish, device),
  }
  shape.finish.RUNS_EACH = math.max(dispatch.divide_up(shape.blocks, tune.sorters), 1)
  if worst_iterations(n, shape, tune) > device.max_iterations then
    return nil, "one bucket of all the keys would pass the device's limit on loops"
  end
  return shape
end

-- The workgroup and items nearest to a preferred block. Those that `named` has stay as they are.
local function nearest(preferred, named, device)
  local wanted = device.cpu and CPU_WORKGROUP or preferred.workgroup
  local roomy = dispatch.power_of_two_below(device.max_shared_bytes // (4 * ROOM_FOR_ITEMS))
  local most = math.min(wanted, math.max(roomy, LANES))
  local workgroup = named.workgroup or dispatch.subgroup_workgroup(most, named, device)
  local most_items = device.min_subgroup > 32 and workgroup > 512 and MOST_ON_GCN or MOST_ITEMS
  local items = math.min(wanted * preferred.items // math.max(workgroup, 1), most_items)
  return workgroup, named.items or fitted(block_of(workgroup, items, named), device).items
end

-- A bucket's size has a gamma distribution. With this fill, about one in 70,000 overflows.
local function safe_fill(samples)
  return math.floor(100 / (1 + 1.4 / math.sqrt(samples) - 1 / (9 * samples)) ^ 3 + 0.5)
end

local function tunables_of(rung, tune, device)
  local chosen = dispatch.merge({ samples = rung.samples, subgroup = 0 }, tune)
  chosen.workgroup, chosen.items = nearest(rung, tune, device)
  local finish = block_of(rung.sorters, rung.sorts, tune)
  chosen.sorters, chosen.sorts = nearest(finish, block_of(tune.sorters, tune.sorts, tune), device)
  chosen.fill = chosen.fill or safe_fill(math.max(chosen.samples, 1))
  return chosen
end

-- Tunables for `n` keys, where `tune` names none: those of the first rung that takes them.
function shapes.defaults(n, tune, device)
  local ladder, chosen = dispatch.append({}, LADDER)
  if device.browser then
    table.insert(ladder, 3, FOR_BROWSERS)
  end
  for _, rung in ipairs(ladder) do
    chosen = tunables_of(rung, tune, device)
    if n <= rung.most and shapes.of(n, chosen, device) then
      break
    end
  end
  return chosen
end

return shapes
