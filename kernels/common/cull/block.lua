-- The tunables of a method whose shader includes cull/block.glsl.
--
--   ranks    how a workgroup numbers its survivors: by ballots, or by atomics in shared memory
--   writes   straight to the output, or staged in shared memory first
--   aligned  1 starts each subgroup's accesses on a cache line
local dispatch = use("dispatch")
local tuning = use("select/tuning")

local block = {}

local WORKGROUP, ITEMS = 256, 4
local PRIMITIVE_BYTES, COUNTER_BYTES = 16, 16

function block.tunables()
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = dispatch.default_first(ITEMS, { 1, 2, 4, 8, 16 }),
    ranks = { "ballot", "shared" },
    writes = { "direct", "staged" },
    aligned = { 1, 0 },
  }
end

function block.defaults(_, tune, device)
  local workgroup = tune.workgroup or math.min(WORKGROUP, device.max_workgroup)
  local items = ITEMS
  local room = (device.max_shared_bytes - COUNTER_BYTES) // PRIMITIVE_BYTES
  while tune.writes == "staged" and items > 1 and workgroup * items > room do
    items = items // 2
  end
  return { workgroup = workgroup, items = items, ranks = tuning.ranks(workgroup, device) }
end

-- The start of a pass, or nil and the reason to decline.
function block.pass(tune, device)
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  if not defines then
    return nil, why
  end
  defines.STAGED, defines.ALIGNED = tune.writes == "staged", tune.aligned
  return { name = "cull", shader = "cull.comp", defines = defines, subgroup = defines.SUBGROUP }
end

return block
