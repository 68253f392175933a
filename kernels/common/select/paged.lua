-- Selection into `survivors`, which may be too small, and then `overflow`. The device notices the
-- overflow itself, and only then dispatches the pass that fills the second page.
local dispatch = use("dispatch")
local mask = use("select/mask")
local passes = use("select/passes")
local private = use("select/private")

local paged = {}

local PAGE_BINDING = 5
local FIRST_PAGE = { "first page", binding = PAGE_BINDING }
local SECOND_PAGE = { "second page", binding = PAGE_BINDING }

local function pages(job)
  return { ["first page"] = { 0, job.room }, ["second page"] = { job.room, job.n - job.room } }
end

-- The share of the survivors that is expected to overflow, for the costs.
local function overflow_share(job)
  local survivors = passes.survivors(job, job.n)
  return survivors > job.room and 1 - job.room / survivors or 0
end

-- `counter` starts with the number of survivors; `groups` are those of the pass that may follow.
local function detect(job, counter, groups)
  local x, y, z = table.unpack(type(groups) == "table" and groups or { groups, 1, 1 })
  return {
    name = "detect",
    shader = "select/detect.comp",
    defines = { WRITES_TOTAL = counter ~= "total" },
    groups = 1,
    push = { x, y, z, job.room },
    bind = { { counter, size = 4 }, "groups", "total" },
    cost = { bytes = 16 },
  }
end

function paged.private(features)
  return function(job, tune, device)
    local block = tune.workgroup * tune.items
    local defines, why = private.defines(features, job, tune, device)
    local chunks, why_not = passes.chunks(job, features, block, device)
    if not (defines and chunks) then
      return nil, why or why_not
    end
    local first, second = { private.reset("runs") }, {}
    for i, chunk in ipairs(chunks) do
      local again = math.floor(chunk.count * overflow_share(job))
      first[i + 1] = passes.test(features, chunk, {
        name = "select",
        shader = "select/paged.comp",
        defines = dispatch.merge(defines, { PAGED = true, FIRST_PAGE = true }),
        outputs = { "survivors", "runs", FIRST_PAGE },
        cost = private.cost(chunk.count, passes.survivors(job, chunk.count - again), tune),
      }, device)
      second[i] = passes.test(features, chunk, {
        name = "overflow",
        shader = "select/paged.comp",
        defines = dispatch.merge(defines, { PAGED = true, FIRST_PAGE = false }),
        indirect = "groups",
        outputs = { "overflow", "runs", SECOND_PAGE },
        reads = again,
        cost = { bytes = 4 * passes.survivors(job, again) },
      }, device)
    end
    -- No chunk is larger than the first, so its groups serve them all.
    table.insert(first, detect(job, "runs", first[2] and first[2].groups or 0))
    return {
      scratch = { runs = 4 + 8 * dispatch.divide_up(job.n, block), groups = 16 },
      constants = pages(job),
      passes = dispatch.append(first, second),
    }
  end
end

-- Mask's expanding pass, for the page that takes `share` of the survivors.
local function expand_page(features, job, spec, tune, device)
  local pass = mask.expand(features, job, spec.output, tune, device)
  pass.name, pass.defines.PAGED = spec.name, true
  pass.cost.bytes = job.n // 8 + 4 * passes.survivors(job, job.n * spec.share)
  table.insert(pass.bind, spec.page)
  return pass
end

function paged.mask(features)
  return function(job, tune, device)
    local plan, why = mask.mark(features, job, tune, device)
    if not plan then
      return nil, why
    end
    local share = overflow_share(job)
    local first = { name = "expand", output = "survivors", page = FIRST_PAGE, share = 1 - share }
    local second = { name = "overflow", output = "overflow", page = SECOND_PAGE, share = share }
    local overflow = expand_page(features, job, second, tune, device)
    table.insert(plan.passes, expand_page(features, job, first, tune, device))
    table.insert(plan.passes, detect(job, "total", overflow.groups))
    overflow.groups, overflow.indirect = nil, "groups"
    table.insert(plan.passes, overflow)
    plan.scratch.groups, plan.constants = 16, pages(job)
    return plan
  end
end

return paged
