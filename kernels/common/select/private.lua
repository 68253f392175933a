-- Selection in any order, with one global atomic for each workgroup.
--
--   ranks   how a workgroup numbers its survivors: by ballots, or in shared memory alone
--   rounds  the most blocks that a workgroup takes, one after another
local dispatch = use("dispatch")
local passes = use("select/passes")
local tuning = use("select/tuning")

local private = {}

local WORKGROUP = 256
-- A frame that leaves most of this many workgroups idle hardly notices. Twice as many would cost it
-- more than an indirect dispatch does, and that would cost every frame.
local MOST_GROUPS = 8192
local OTHER_ITERATIONS = 1024 -- more than an invocation takes for a block, outside the test

function private.tunables(features)
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = tuning.items(features),
    ranks = { "ballot", "shared" },
    rounds = { 1, 4 },
  }
end

function private.defaults(features)
  return function(job, given, device)
    local workgroup = given.workgroup or dispatch.workgroup_within(WORKGROUP, device.max_workgroup)
    local items = given.items or features.items
    local rounds = dispatch.divide_up(job.n, MOST_GROUPS * math.max(workgroup * items, 1))
    return {
      workgroup = workgroup,
      items = items,
      ranks = tuning.ranks(workgroup, device),
      rounds = math.max(rounds, 1),
    }
  end
end

-- The defines of a shader that includes block.glsl, or nil and the reason.
function private.block_defines(features, job, tune, device)
  local iterations = features.iterations and features.iterations(job) * tune.items or 0
  if tune.rounds < 1 then
    return nil, "rounds must be at least 1"
  elseif tune.rounds * (iterations + OTHER_ITERATIONS) > device.max_iterations then
    return nil, "so many tests by one invocation would pass the device's limit on loops"
  end
  local defines, why = tuning.defines(tune.workgroup, tune.items, tune.ranks, device)
  return defines and dispatch.merge(defines, { ROUNDS = tune.rounds }), why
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
