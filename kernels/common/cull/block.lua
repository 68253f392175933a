-- The tunables of a method whose shader includes cull/block.glsl.
--
--   ranks  how a workgroup numbers its survivors: by ballots, or by atomics in shared memory
local dispatch = use("dispatch")
local tuning = use("select/tuning")

local block = {}

local WORKGROUP, ITEMS = 512, 8
local CPU_WORKGROUP, CPU_ITEMS = 64, 4 -- a CPU driver pays for each invocation of each empty tile

function block.tunables()
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = dispatch.default_first(ITEMS, { 1, 2, 4, 8, 16 }),
    ranks = { "ballot", "shared" },
  }
end

function block.defaults(_, tune, device)
  local preferred = device.cpu and CPU_WORKGROUP or WORKGROUP
  local workgroup = tune.workgroup or dispatch.workgroup_within(preferred, device.max_workgroup)
  local items = device.cpu and CPU_ITEMS or ITEMS
  return { workgroup = workgroup, items = items, ranks = tuning.ranks(workgroup, device) }
end

-- The start of a pass, or nil and the reason to decline.
function block.pass(tune, device)
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  if not defines then
    return nil, why
  end
  return { name = "cull", shader = "cull.comp", defines = defines, subgroup = defines.SUBGROUP }
end

return block
