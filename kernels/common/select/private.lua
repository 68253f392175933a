-- Selection in any order, with one global atomic for each workgroup.
--
--   ranks  how a workgroup numbers its survivors: by ballots, or in shared memory alone
local dispatch = use("dispatch")
local passes = use("select/passes")
local tuning = use("select/tuning")

local private = {}

local WORKGROUP = 256
local OTHER_ITERATIONS = 1024 -- more than an invocation takes outside the test

function private.tunables(features)
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = tuning.items(features),
    ranks = { "ballot", "shared" },
  }
end

function private.defaults(_, tune, device)
  local workgroup = tune.workgroup or math.min(WORKGROUP, device.max_workgroup)
  return { workgroup = workgroup, ranks = tuning.ranks(workgroup, device) }
end

-- The defines of a shader that includes append.glsl, or nil and the reason.
function private.defines(features, job, tune, device)
  if features.polygon and job.vertices * tune.items > device.max_iterations - OTHER_ITERATIONS then
    return nil, "so many vertices and items would pass the device's limit on loops"
  end
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  -- Without ballots, only staging puts neighbouring invocations' writes side by side.
  local staged = tune.ranks == "shared"
    and tuning.can_stage(tune.workgroup, tune.items, "shared", device)
  return defines and dispatch.merge(defines, { STAGED = staged }), why
end

-- A pass that zeroes `counters`, a range with a size. A shader does that sooner than a fill.
function private.reset(counters)
  return {
    name = "reset",
    shader = "select/reset.comp",
    defines = { COUNTERS = counters.size // 4 },
    groups = 1,
    bind = { counters },
    cost = { bytes = counters.size },
  }
end

-- The cost of appending `survivors` out of `tested` features.
function private.cost(tested, survivors, tune)
  local blocks = dispatch.divide_up(tested, tune.workgroup * tune.items)
  return { bytes = 4 * survivors, atomics = blocks, addresses = 1 }
end

function private.plan(features)
  return function(job, tune, device)
    local defines, why = private.defines(features, job, tune, device)
    local chunks, why_not = passes.chunks(job, features, 1, device)
    if not (defines and chunks) then
      return nil, why or why_not
    end
    local list = { private.reset({ "total", size = 4 }) }
    for _, chunk in ipairs(chunks) do
      list[#list + 1] = passes.test(features, chunk, {
        name = "select",
        shader = "select/private.comp",
        defines = defines,
        outputs = { "survivors", "total" },
        cost = private.cost(chunk.count, passes.survivors(job, chunk.count), tune),
      }, device)
    end
    return { passes = list }
  end
end

return private
