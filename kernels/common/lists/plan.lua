-- A stable sort of few keys, whose time would otherwise go on launching passes.
--
--   1. sort   sort each block in shared memory, into a list
--   2. merge  each key finds its place by searching every other list; not needed for one block
local dispatch = use("dispatch")
local key = use("radix/key")

local lists = {}

local MOST_LISTS = 64 -- merging them takes time as their square
local SEARCHERS, TEAMS = 32, 8 -- of merge.comp
local SHORT_LIST = 2048 -- of samples; with half the teams, all their workgroups start at once
local LANES, LARGEST_BLOCK = 32, 16383 -- of bins.glsl
local MOST_ROWS = 31
local SMALL_WORKGROUP, LARGE_WORKGROUP = 256, 512
local USUAL_ITEMS, MOST_ITEMS = 5, 11

lists.TUNABLES = {
  workgroup = { LARGE_WORKGROUP, 32, 64, 128, SMALL_WORKGROUP },
  items = { USUAL_ITEMS, 3, 7, MOST_ITEMS },
  subgroup = dispatch.SUBGROUPS,
}

-- Why bins.glsl cannot take such a block, beside `words` of other shared memory, or nil.
function lists.block_objection(tune, words, device)
  local block, subgroup = tune.workgroup * tune.items, dispatch.subgroup_size(tune, device)
  local scan = subgroup and tune.workgroup // subgroup or tune.workgroup + tune.workgroup // 8
  local is_whole = tune.workgroup % LANES == 0 and tune.items <= MOST_ROWS
  if not is_whole or block < 1 or block > LARGEST_BLOCK then
    local text = "a block needs whole teams of %d, at most %d items, and from 1 to %d keys"
    return text:format(LANES, MOST_ROWS, LARGEST_BLOCK)
  elseif 4 * (block + scan + words) + 256 > device.max_shared_bytes then
    return "the block does not fit in shared memory"
  end
  return nil
end

-- Tunables for `n` keys, where `tune` names none: one block, if that can hold them all.
function lists.defaults(n, tune, device)
  local is_small = device.cpu or n <= SMALL_WORKGROUP * USUAL_ITEMS
  local preferred = is_small and SMALL_WORKGROUP or LARGE_WORKGROUP
  local workgroup = dispatch.subgroup_workgroup(preferred, tune, device)
  local usual = dispatch.merge({ workgroup = workgroup, items = USUAL_ITEMS }, tune)
  local rows = math.max(dispatch.divide_up(n, math.max(usual.workgroup, 1)) | 1, USUAL_ITEMS)
  local whole = dispatch.merge(usual, { items = rows }, tune)
  local fits = rows <= MOST_ITEMS and not lists.block_objection(whole, 0, device)
  return fits and not device.cpu and whole or usual
end

local function objection(n, tune, device)
  local most, why = MOST_LISTS * tune.workgroup * tune.items, lists.block_objection(tune, 0, device)
  if not why and n > most then
    return ("it is for few keys: at most %d blocks, or %d"):format(MOST_LISTS, most)
  end
  return why
end

-- Completes a pass from `from` to `to`, which each have `keys`, and perhaps `values`.
local function between(from, to, spec, job, pass)
  pass.bind = { spec.count, from.keys, to.keys }
  pass.bind[#pass.bind + 1] = from.values and { from.values, binding = 3 }
  pass.bind[#pass.bind + 1] = to.values and { to.values, binding = 4 }
  pass.push = { spec.n }
  pass.cost = { bytes = 4 * (#pass.bind - 1) * job.n }
  return pass
end

local function merge_pass(count, block, defines, job, device)
  local wanted = job.sampling and block <= SHORT_LIST and TEAMS // 2 or TEAMS
  local teams = math.max(math.min(wanted, device.max_workgroup // SEARCHERS), 1)
  local together = dispatch.divide_up(count, teams)
  return {
    name = job.sampling and "splitters" or "merge",
    shader = "lists/merge.comp",
    defines = dispatch.merge(defines, {
      SEARCHERS = SEARCHERS,
      TEAMS = dispatch.divide_up(count, together),
      TOGETHER = together,
      HALVINGS = dispatch.bits_for(block),
    }),
    groups = dispatch.fold(dispatch.divide_up(job.n, SEARCHERS), device),
  }
end

-- The plan that sorts `job.n` of the keys of `spec`, from `job.input` to `job.output`. With
-- `job.sampling`, the defines of buckets/sample.glsl, it makes splitters of a sample. An input that
-- `is_drawn` holds that sample alone.
function lists.passes(spec, job, tune, device)
  local block, subgroup = tune.workgroup * tune.items, dispatch.subgroup_size(tune, device)
  local count, samples = dispatch.divide_up(job.n, block), job.sampling ~= nil
  local merges, has_values = count > 1 or samples, job.output.values ~= nil or samples
  local defines = dispatch.merge(key.defines(spec), job.sampling or {}, {
    WORKGROUP = tune.workgroup,
    ITEMS = tune.items,
    HAS_VALUES = has_values,
    SAMPLES = samples,
  })
  local listed = { keys = "listed_keys", values = has_values and "listed_values" or nil }
  local plan = { scratch = {}, passes = {} }
  plan.passes[1] = between(job.input, merges and listed or job.output, spec, job, {
    name = samples and "sample" or "sort",
    shader = "lists/sort.comp",
    defines = dispatch.merge(defines, {
      SUBGROUP = subgroup,
      READS_VALUES = job.input.values ~= nil,
      IS_DRAWN = job.input.is_drawn or false,
      IS_MERGED = merges,
    }),
    subgroup = subgroup,
    groups = dispatch.fold(count, device),
  })
  if merges then
    for _, name in pairs(listed) do
      plan.scratch[name] = 4 * count * block
    end
    local merge = merge_pass(count, block, defines, job, device)
    plan.passes[2] = between(listed, job.output, spec, job, merge)
  end
  return plan
end

-- The plan for a `spec` as common/sort.lua describes it, or nil and why not.
function lists.plan(spec, tune, device)
  local why = objection(spec.n, tune, device)
  if why then
    return nil, why
  end
  local output = { keys = spec.sorted_keys, values = spec.sorted_values }
  return lists.passes(spec, { n = spec.n, input = spec, output = output }, tune, device)
end

return lists
