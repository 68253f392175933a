-- Selection by two tests, each a pass like private's: the first lists candidates, and the second
-- tests those through an indirect dispatch.
local clear = use("clear")
local dispatch = use("dispatch")
local passes = use("select/passes")
local private = use("select/private")

-- The candidates follow the survivors' count, at an offset that any device can bind. Until that
-- count is copied there, `total` counts the candidates.
local HEADER_BYTES = 256
local SURVIVOR_COUNT = { "candidates", size = 4 }

local function launch(tune, device)
  return {
    name = "launch",
    shader = "select/launch.comp",
    groups = 1,
    push = { device.max_groups, device.max_groups_yz, tune.workgroup * tune.items },
    bind = { "total", "launch" },
    cost = { bytes = 24 },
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
    local list = { clear({ { "total", 1 }, { "candidates", 1 } }, device) }
    for _, chunk in ipairs(chunks) do
      local candidates = math.floor(chunk.count * candidate_share(job.survival))
      local cost = private.cost(candidates, passes.survivors(job, chunk.count), tune)
      list[#list + 1] = passes.test(first, chunk, {
        name = "select",
        shader = "select/private.comp",
        defines = defines,
        outputs = { { "candidates", offset = HEADER_BYTES }, "total" },
        cost = private.cost(chunk.count, candidates, tune),
      }, device)
      list[#list + 1] = launch(tune, device)
      list[#list + 1] = passes.test(second, chunk, {
        name = "refine",
        shader = "select/refine.comp",
        defines = dispatch.merge(defines, { HEADER_BYTES = HEADER_BYTES }),
        indirect = "launch",
        outputs = { "survivors", "candidates", "launch" },
        reads = candidates,
        cost = dispatch.merge(cost, { bytes = cost.bytes + 4 * candidates }),
      }, device)
    end
    list[#list + 1] = { name = "total", copy = { from = SURVIVOR_COUNT, to = "total" } }
    local largest = chunks[1] and chunks[1].count or 0
    return { scratch = { candidates = HEADER_BYTES + 4 * largest, launch = 16 }, passes = list }
  end
end
