-- Selection in any order, with one global atomic for each workgroup.
--
--   ranks  how a workgroup numbers its survivors: by ballots, or in shared memory alone
local dispatch = use("dispatch")
local passes = use("select/passes")
local tuning = use("select/tuning")

local private = {}

local WORKGROUP = 256
-- A frame hardly notices this many idle workgroups, so past it each takes several blocks. An
-- indirect dispatch would slow every frame.
local MOST_GROUPS = 8192
local OTHER_ITERATIONS = 1024 -- more than an invocation takes for a block, outside the test

function private.tunables(features)
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = tuning.items(features),
    ranks = { "ballot", "shared" },
  }
end

function private.defaults(features)
  return function(_, given, device)
    local workgroup = given.workgroup or dispatch.workgroup_within(WORKGROUP, device.max_workgroup)
    local ranks = tuning.ranks(workgroup, device)
    return { workgroup = workgroup, items = features.items, ranks = ranks }
  end
end

-- The defines of a shader that includes rounds.glsl, or nil and the reason.
function private.block_defines(features, job, tune, device)
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  local iterations = features.iterations and features.iterations(job) * tune.items or 0
  local most_rounds = device.max_iterations // (iterations + OTHER_ITERATIONS)
  if not defines then
    return nil, why
  elseif most_rounds == 0 then
    return nil, "so long a test of so many items would pass the device's limit on loops"
  end
  local a_round = math.min(MOST_GROUPS, device.max_groups) * tune.workgroup * tune.items
  defines.ROUNDS = math.min(dispatch.divide_up(math.max(job.n, 1), a_round), most_rounds)
  return defines
end

-- The same for append.glsl.
function private.defines(features, job, tune, device)
  local defines, why = private.block_defines(features, job, tune, device)
  -- Without ballots, only staging puts neighbouring invocations' writes side by side.
  local staged = tune.ranks == "shared"
    and tuning.can_stage(tune.workgroup, tune.items, "shared", device)
  return defines and dispatch.merge(defines, { STAGED = staged }), why
end

-- A pass that zeroes the first word of `counter`. A shader does that sooner than a fill.
function private.reset(counter)
  return {
    name = "reset",
    shader = "select/reset.comp",
    groups = 1,
    bind = { counter },
    cost = { bytes = 4 },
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
    local list = { private.reset("total") }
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
