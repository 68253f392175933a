-- A stable sample sort that takes each pair through memory twice: about 33 bytes a pair in all.
--
--   1. sample     sort a sample of the keys into lists
--   2. splitters  merge those lists, and keep evenly spaced samples
--   3. group      read each block, group it by bucket, and write it in the same place
--   4. finish     gather each bucket from all blocks, sort it in shared memory, and write it
local dispatch = use("dispatch")
local key = use("radix/key")
local lists = use("lists/plan")
local shapes = use("buckets/shapes")

local STRIP = 8 -- as in runs.glsl

-- `pass.bind` has the buffers from binding 1, and may have gaps.
local function add_pass(plan, spec, pass, device)
  local bind = { spec.count }
  for binding = 1, 7 do
    bind[#bind + 1] = pass.bind[binding] and { pass.bind[binding], binding = binding }
  end
  pass.bind, pass.push, pass.shader = bind, { spec.n }, ("buckets/%s.comp"):format(pass.name)
  pass.subgroup, pass.groups = pass.defines.SUBGROUP, dispatch.fold(pass.groups, device)
  table.insert(plan.passes, pass)
end

-- The plan for a `spec` as common/sort.lua describes it, or nil and why not.
return function(spec, tune, device)
  local shape, why = shapes.of(spec.n, tune, device)
  if not shape then
    return nil, why
  end
  local plan = lists.passes(spec, {
    n = shape.buckets * tune.samples,
    input = { keys = spec.keys },
    output = { keys = "splitters" },
    sampling = shape.sampling,
  }, shape.lists, device)
  local pair = spec.sorted_values and 8 or 4
  local runs = 4 * shape.blocks * dispatch.round_up(shape.buckets, STRIP)
  plan.scratch = dispatch.merge(plan.scratch, {
    splitters = 8 << shape.sampling.LEVELS,
    runs = runs,
    grouped = pair * shape.blocks * shape.block,
    spare = pair * spec.n,
  })
  local defines = dispatch.merge(key.defines(spec), shape.sampling, {
    GROUPED = shape.block .. "u",
    HAS_VALUES = spec.sorted_values ~= nil,
    HAS_CARGO = spec.cargo ~= nil,
  })
  local values, outputs = spec.values, { spec.sorted_keys, spec.sorted_values }
  if spec.cargo then
    values, outputs = spec.cargo, { spec.sorted_values, spec.sorted_cargo, spec.keys }
  end
  add_pass(plan, spec, {
    name = "group",
    defines = dispatch.merge(defines, shape.group, { READS_VALUES = values ~= nil }),
    groups = shape.blocks,
    bind = { spec.keys, "grouped", values, "runs", "splitters" },
    cost = { bytes = (pair + (values and 8 or 4)) * spec.n + runs },
  }, device)
  add_pass(plan, spec, {
    name = "finish",
    defines = dispatch.merge(defines, shape.finish, { AHEAD = tune.ahead, FLOCK = tune.flock .. "u", WHEN = tune.when }),
    groups = shape.buckets,
    bind = { "runs", "grouped", "spare", outputs[1], outputs[2], "splitters", outputs[3] },
    cost = { bytes = 2 * pair * spec.n + runs },
  }, device)
  return plan
end
