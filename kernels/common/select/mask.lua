-- Selection in order, through a bit mask. No workgroup waits for another, and nothing is reset.
--
--   ranks    how a workgroup shares its bits and counts: by ballots, or in shared memory
--   offsets  where an expanding workgroup starts: it sums the earlier counts itself, or one pass
--            does so for all, or the general scan does
local dispatch = use("dispatch")
local passes = use("select/passes")
local private = use("select/private")
local scan = use("scan")
local tuning = use("select/tuning")

local mask = {}

local WORD_BITS = 32
local EXPAND_WORKGROUP, OFFSETS_WORKGROUP = 256, 512
-- Summing earlier counts over and over is quadratic, so it beats a further pass only up to a point.
local MOST_SUMMED_PARTS, MOST_ONE_PASS_PARTS = 4096, 131072

function mask.tunables(features)
  return dispatch.merge(private.tunables(features), { offsets = { "summed", "pass", "scan" } })
end

-- Each expanding invocation takes one word of the mask.
local function expand_workgroup(device)
  return dispatch.workgroup_within(EXPAND_WORKGROUP, device.max_workgroup)
end

-- The features that share a count: both a marking block and an expanding span are whole parts.
local function part_size(tune, device)
  return passes.gcd(tune.workgroup * tune.items, expand_workgroup(device) * WORD_BITS)
end

-- Completes a pass that follows the marking, and so covers all the chunks at once. `shape` has its
-- `workgroup`, and the `items`, in features, of an invocation.
local function later_pass(features, job, pass, shape, tune, device)
  -- Ballots serve these passes too, wherever their workgroups can have them.
  local subgroup = tune.ranks == "ballot" and tuning.subgroup(shape.workgroup, device) or nil
  local groups = dispatch.divide_up(job.n, shape.workgroup * shape.items)
  local defines = {
    WORKGROUP = shape.workgroup,
    SUBGROUP = subgroup,
    PART = part_size(tune, device),
  }
  table.insert(pass.bind, 1, features.block)
  return dispatch.merge(pass, {
    defines = passes.defines(features, dispatch.merge(defines, pass.defines)),
    subgroup = subgroup,
    groups = dispatch.fold(math.max(groups, 1), device), -- one writes the total of no features
    push = { 0, job.n },
  })
end

function mask.defaults(features)
  return function(job, given, device)
    local tune = dispatch.merge(private.defaults(features)(job, given, device), given)
    local parts = job.n // math.max(part_size(tune, device), 1)
    tune.offsets = parts <= MOST_SUMMED_PARTS and "summed"
      or parts <= MOST_ONE_PASS_PARTS and "pass"
      or "scan"
    return tune
  end
end

local function add_offsets(plan, features, job, parts, tune, device)
  plan.scratch.offsets = plan.scratch.counts
  if tune.offsets == "scan" then
    local spec = { name = "offsets", input = "counts", output = "offsets", count = parts }
    scan.add(plan, spec, device)
    return
  end
  local workgroup = dispatch.workgroup_within(OFFSETS_WORKGROUP, device.max_workgroup)
  local shape = { workgroup = workgroup, items = 4 * part_size(tune, device) }
  local pass = {
    name = "offsets",
    shader = "select/offsets.comp",
    bind = { { "offsets", binding = 3 }, { "counts", binding = 7 } },
    cost = { bytes = 8 * parts },
  }
  table.insert(plan.passes, later_pass(features, job, pass, shape, tune, device))
end

function mask.expand(features, job, output, tune, device)
  local summed = tune.offsets == "summed"
  return later_pass(features, job, {
    name = "expand",
    shader = "select/expand.comp",
    defines = { HAS_OFFSETS = not summed },
    bind = {
      { output, binding = 3 },
      { "total", binding = 4 },
      { "mask", binding = 6 },
      { summed and "counts" or "offsets", binding = 7 },
    },
    cost = { bytes = job.n // 8 + 4 * passes.survivors(job, job.n) },
  }, { workgroup = expand_workgroup(device), items = WORD_BITS }, tune, device)
end

local function objection(job, tune, device)
  for _, workgroup in ipairs({ tune.workgroup, expand_workgroup(device) }) do
    if workgroup % WORD_BITS ~= 0 then
      return ("a workgroup must be a multiple of %d, the bits of a mask word"):format(WORD_BITS)
    end
  end
  -- share_of_counts takes an iteration for four counts an invocation; half is left for other loops.
  local iterations = job.n // part_size(tune, device) // (4 * expand_workgroup(device))
  if tune.offsets ~= "scan" and iterations > device.max_iterations // 2 then
    return "summing so many counts would pass the device's limit on loops; use offsets=scan"
  end
  return nil
end

-- A plan with all but the expanding pass, or nil and the reason.
function mask.mark(features, job, tune, device)
  local defines, why = private.block_defines(features, job, tune, device)
  why = why or objection(job, tune, device)
  if why then
    return nil, why
  end
  local block, part = tune.workgroup * tune.items, part_size(tune, device)
  local chunks, why_not = passes.chunks(job, features, block, device)
  if not chunks then
    return nil, why_not
  end
  local marked = dispatch.round_up(job.n, block)
  local plan = {
    scratch = { mask = marked // 8, counts = 4 * dispatch.round_up(marked // part, 4) },
    passes = {},
  }
  for i, chunk in ipairs(chunks) do
    plan.passes[i] = passes.test(features, chunk, {
      name = "mark",
      shader = "select/mark.comp",
      defines = dispatch.merge(defines, { PART = part }),
      outputs = { "mask", "counts" },
      cost = { bytes = chunk.count // 8 + 4 * (chunk.count // part) },
    }, device)
  end
  if tune.offsets ~= "summed" then
    add_offsets(plan, features, job, marked // part, tune, device)
  end
  return plan
end

function mask.plan(features)
  return function(job, tune, device)
    local plan, why = mask.mark(features, job, tune, device)
    if plan then
      table.insert(plan.passes, mask.expand(features, job, "survivors", tune, device))
    end
    return plan, why
  end
end

return mask
