-- Selection in any order, with one global atomic for each workgroup.
--
--   ranks  how a workgroup numbers its survivors: by ballots, or in shared memory alone
local dispatch = use("dispatch")
local passes = use("select/passes")
local start = use("select/start")
local tuning = use("select/tuning")

local private = {}

local OTHER_ITERATIONS = 1024 -- more than an invocation takes outside the test

function private.tunables(features)
  return dispatch.merge(tuning.tunables(features), { ranks = { "ballot", "shared" } })
end

function private.defaults(features)
  return function(job, given, device)
    local tune = tuning.defaults(features, job, given, device)
    return dispatch.merge({ ranks = tuning.ranks(tune.workgroup, device) }, tune)
  end
end

-- The defines of a shader that includes append.glsl, or nil and the reason.
function private.defines(features, job, tune, device)
  local iterations = features.iterations and features.iterations(job) * tune.items
  if iterations and iterations > device.max_iterations - OTHER_ITERATIONS then
    return nil, "so long a test of so many items would pass the device's limit on loops"
  end
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  -- Without ballots, only staging puts neighbouring invocations' writes side by side.
  local staged = tune.ranks == "shared"
    and tuning.can_stage(tune.workgroup, tune.items, "shared", device)
  return defines and dispatch.merge(defines, { STAGED = staged }), why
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
    local list = {}
    for _, chunk in ipairs(chunks) do
      list[#list + 1] = passes.test(features, chunk, {
        name = "select",
        shader = "select/private.comp",
        defines = defines,
        outputs = { "survivors", "total" },
        cost = private.cost(chunk.count, passes.survivors(job, chunk.count), tune),
      }, device)
    end
    return start.add({ passes = list }, features, "total", tune, device)
  end
end

return private
