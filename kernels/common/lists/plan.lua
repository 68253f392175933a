-- A stable sort of few keys, whose time would otherwise go on launching passes.
--
--   1. sort   sort each block in shared memory, into a list
--   2. merge  each key finds its place by searching every other list; not needed for one block
local dispatch = use("dispatch")
local key = use("radix/key")

local lists = {}

local MOST_LISTS = 64 -- merging them takes time as their square
local SEARCHERS, TEAMS = 32, 8 -- of merge.comp
local LARGEST_BLOCK = 32767 -- see high_word in block.glsl
local SMALL_WORKGROUP, LARGE_WORKGROUP = 256, 512
local USUAL_ITEMS, MOST_ITEMS = 5, 11

lists.TUNABLES = {
  workgroup = { LARGE_WORKGROUP, 32, 64, 128, SMALL_WORKGROUP },
  items = { USUAL_ITEMS, 3, 7, MOST_ITEMS },
  subgroup = dispatch.SUBGROUPS,
}

local function fits(tune, device)
  local subgroup = dispatch.subgroup_size(tune, device)
  local scan = subgroup and tune.workgroup // subgroup or tune.workgroup + tune.workgroup // 8
  return 4 * (tune.workgroup * tune.items + scan) + 160 <= device.max_shared_bytes
end

-- Tunables for `n` keys, where `tune` names none: one block, if that can hold them all.
function lists.defaults(n, tune, device)
  local is_small = device.cpu or n <= SMALL_WORKGROUP * USUAL_ITEMS
  local preferred = is_small and SMALL_WORKGROUP or LARGE_WORKGROUP
  local workgroup = dispatch.subgroup_workgroup(preferred, tune, device)
  local usual = dispatch.merge({ workgroup = workgroup, items = USUAL_ITEMS }, tune)
  local rows = math.max(dispatch.divide_up(n, math.max(usual.workgroup, 1)) | 1, USUAL_ITEMS)
  local whole = dispatch.merge(usual, { items = rows }, tune)
  return rows <= MOST_ITEMS and not device.cpu and fits(whole, device) and whole or usual
end

local function objection(n, tune, device)
  local block = tune.workgroup * tune.items
  if block < 1 or block > LARGEST_BLOCK then
    return ("a block must have from 1 to %d keys"):format(LARGEST_BLOCK)
  elseif not fits(tune, device) then
    return "the block does not fit in shared memory"
  elseif n > MOST_LISTS * block then
    return ("it is for few keys: at most %d blocks, or %d"):format(MOST_LISTS, MOST_LISTS * block)
  end
  return nil
end

-- Completes a pass from `from` to `to`, which each have `keys`, and perhaps `values`.
local function between(from, to, spec, pass)
  pass.bind = { spec.count, from.keys, to.keys }
  pass.bind[#pass.bind + 1] = from.values and { from.values, binding = 3 }
  pass.bind[#pass.bind + 1] = to.values and { to.values, binding = 4 }
  pass.push = { spec.n }
  pass.cost = { bytes = 4 * (#pass.bind - 1) * spec.n }
  return pass
end

-- The plan for a `spec` as common/sort.lua describes it, or nil and why not.
function lists.plan(spec, tune, device)
  local why = objection(spec.n, tune, device)
  if why then
    return nil, why
  end
  local block, subgroup = tune.workgroup * tune.items, dispatch.subgroup_size(tune, device)
  local count = dispatch.divide_up(spec.n, block)
  local defines = dispatch.merge(key.defines(spec), {
    WORKGROUP = tune.workgroup,
    ITEMS = tune.items,
    HAS_VALUES = spec.sorted_values ~= nil,
  })
  local output = { keys = spec.sorted_keys, values = spec.sorted_values }
  local listed = { keys = "spare_keys", values = spec.sorted_values and "spare_values" }
  local plan = { scratch = {}, passes = {} }
  plan.passes[1] = between(spec, count > 1 and listed or output, spec, {
    name = "sort",
    shader = "lists/sort.comp",
    defines = dispatch.merge(
      defines,
      { SUBGROUP = subgroup, READS_VALUES = spec.values ~= nil, IS_MERGED = count > 1 }
    ),
    subgroup = subgroup,
    groups = dispatch.fold(count, device),
  })
  if count <= 1 then
    return plan
  end
  for _, name in pairs(listed) do
    plan.scratch[name] = 4 * count * block
  end
  local teams = math.max(math.min(TEAMS, device.max_workgroup // SEARCHERS), 1)
  local together = dispatch.divide_up(count, teams)
  plan.passes[2] = between(listed, output, spec, {
    name = "merge",
    shader = "lists/merge.comp",
    defines = dispatch.merge(defines, {
      SEARCHERS = SEARCHERS,
      TEAMS = dispatch.divide_up(count, together),
      TOGETHER = together,
      HALVINGS = dispatch.bits_for(block),
    }),
    groups = dispatch.fold(dispatch.divide_up(spec.n, SEARCHERS), device),
  })
  return plan
end

return lists
