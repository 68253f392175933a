-- Selection by two tests, each a pass like private's: the first lists candidates, and the second
-- tests those through an indirect dispatch.
local dispatch = use("dispatch")
local passes = use("select/passes")
local private = use("select/private")

-- The candidates follow their count and the survivors', at an offset that any device can bind.
local HEADER_BYTES = 256
local CANDIDATE_COUNT = { "candidates", offset = 0, size = 4 }
local SURVIVOR_COUNT = { "candidates", offset = 4, size = 4 }
local BOTH_COUNTS = { "candidates", offset = 0, size = 8 }

local function launch(tune, device)
  return {
    name = "launch",
    shader = "select/launch.comp",
    groups = 1,
    push = { device.max_groups, device.max_groups_yz, tune.workgroup * tune.items },
    bind = { CANDIDATE_COUNT, "groups" },
    cost = { bytes = 16 },
  }
end

-- `first` and `second` are from features.lua, and `first` has the wider elements.
-- `candidate_share(survival)` estimates the share that passes the first test, for the costs.
return function(first, second, candidate_share)
  return function(job, tune, device)
    local defines, why = private.defines(second, job, tune, device)
    local chunks, why_not = passes.chunks(job, first, 1, device)
    if not (defines and chunks) then
      return nil, why or why_not
    end
    local list = { private.reset(BOTH_COUNTS) }
    for i, chunk in ipairs(chunks) do
      local candidates = math.floor(chunk.count * candidate_share(job.survival))
      local cost = private.cost(candidates, passes.survivors(job, chunk.count), tune)
      if i > 1 then
        list[#list + 1] = private.reset(CANDIDATE_COUNT)
      end
      list[#list + 1] = passes.test(first, chunk, {
        name = "select",
        shader = "select/private.comp",
        defines = defines,
        outputs = { { "candidates", offset = HEADER_BYTES }, CANDIDATE_COUNT },
        cost = private.cost(chunk.count, candidates, tune),
      }, device)
      list[#list + 1] = launch(tune, device)
      list[#list + 1] = passes.test(second, chunk, {
        name = "refine",
        shader = "select/refine.comp",
        defines = dispatch.merge(defines, { HEADER_BYTES = HEADER_BYTES }),
        indirect = "groups",
        outputs = { "survivors", "candidates" },
        reads = candidates,
        cost = dispatch.merge(cost, { bytes = cost.bytes + 4 * candidates }),
      }, device)
    end
    list[#list + 1] = { name = "total", copy = { from = SURVIVOR_COUNT, to = "total" } }
    local largest = chunks[1] and chunks[1].count or 0
    return { scratch = { candidates = HEADER_BYTES + 4 * largest, groups = 16 }, passes = list }
  end
end
