-- A stable sample sort that takes each pair through memory twice: about 33 bytes a pair in all.
--
--   1. sample     sort a sample of the keys into lists; a pass of its own first draws a large one
--   2. splitters  merge those lists, and keep evenly spaced samples
--   3. group      read each block, group it by bucket, and write it in the same place
--   4. finish     gather each bucket from all blocks, sort it in shared memory, and write it
local dispatch = use("dispatch")
local key = use("radix/key")
local lists = use("lists/plan")
local shapes = use("buckets/shapes")

local STRIP = 8 -- as in runs.glsl
local BINDINGS = 7
local LONG_LIST, DRAWERS = 3072, 128

-- Completes a pass whose `bind` has the buffers from binding 1, and may have gaps.
local function completed(pass, spec, shape, device)
  local bind = { spec.count }
  for binding = 1, BINDINGS do
    bind[#bind + 1] = pass.bind[binding] and { pass.bind[binding], binding = binding }
  end
  pass.bind, pass.push, pass.shader = bind, { spec.n }, ("buckets/%s.comp"):format(pass.name)
  pass.defines = dispatch.merge(key.defines(spec), shape.sampling, pass.defines)
  pass.subgroup, pass.groups = pass.defines.SUBGROUP, dispatch.fold(pass.groups, device)
  return pass
end

local function plan_splitters(spec, shape, device)
  local is_drawn = shape.lists.workgroup * shape.lists.items >= LONG_LIST
  local plan = lists.passes(spec, {
    n = shape.samples,
    input = { keys = is_drawn and "drawn" or spec.keys, is_drawn = is_drawn },
    output = { keys = "splitters" },
    sampling = shape.sampling,
  }, shape.lists, device)
  plan.scratch.splitters = 8 << shape.sampling.LEVELS
  if is_drawn then
    local draw = {
      name = "draw",
      defines = { WORKGROUP = DRAWERS, ITEMS = 1 },
      groups = dispatch.divide_up(shape.samples, DRAWERS),
      bind = { spec.keys, "drawn" },
      cost = { bytes = 8 * shape.samples },
    }
    plan.scratch.drawn = 4 * shape.samples
    table.insert(plan.passes, 1, completed(draw, spec, shape, device))
  end
  return plan
end

-- The plan for a `spec` as common/sort.lua describes it, or nil and why not.
return function(spec, tune, device)
  local shape, why = shapes.of(spec.n, tune, device)
  if not shape then
    return nil, why
  end
  local plan, pair = plan_splitters(spec, shape, device), spec.sorted_values and 8 or 4
  local runs = 4 * shape.blocks * dispatch.round_up(shape.buckets, STRIP)
  plan.scratch.runs, plan.scratch.spare = runs, pair * spec.n
  plan.scratch.grouped = pair * shape.blocks * shape.block
  local defines = {
    GROUPED = shape.block .. "u",
    HAS_VALUES = spec.sorted_values ~= nil,
    HAS_CARGO = spec.cargo ~= nil,
  }
  local values, outputs = spec.values, { spec.sorted_keys, spec.sorted_values }
  if spec.cargo then
    values, outputs = spec.cargo, { spec.sorted_values, spec.sorted_cargo, keys = spec.keys }
  end
  local group = {
    name = "group",
    defines = dispatch.merge(defines, shape.group, { READS_VALUES = values ~= nil }),
    groups = shape.blocks,
    bind = { spec.keys, "grouped", values, "runs", "splitters" },
    cost = { bytes = (pair + (values and 8 or 4)) * spec.n + runs },
  }
  local finish = {
    name = "finish",
    defines = dispatch.merge(defines, shape.finish),
    groups = shape.buckets,
    bind = { "runs", "grouped", "spare", outputs[1], outputs[2], "splitters", outputs.keys },
    cost = { bytes = 2 * pair * spec.n + runs },
  }
  for _, pass in ipairs({ group, finish }) do
    table.insert(plan.passes, completed(pass, spec, shape, device))
  end
  return plan
end
