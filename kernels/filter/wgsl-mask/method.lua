-- 1. mark     read 20 bytes a feature; write a bit for each, and a count for each part of a block
-- 2. offsets  only where there are many parts: scan their counts
-- 3. expand   read a bit a feature, and write 4 bytes a survivor
--
-- No workgroup waits for another, and nothing is reset. `offsets` says where an expanding
-- workgroup starts: it sums the earlier counts itself, or a scan does so for all.
local dispatch = use("dispatch")
local filter = use("wgsl/filter")
local passes = use("select/passes")
local scan = use("wgsl/scan")

local WORD_BITS = 32
local WORKGROUP, ITEMS = 256, 8
-- Summing earlier counts over and over is quadratic, so it beats a scan only up to a point.
local MOST_SUMMED_PARTS = 4096

local function largest_workgroup(device)
  return math.min(WORKGROUP, device.max_workgroup)
end

-- The features that share a count: both a marking block and an expanding span are whole parts.
local function part_size(tune, device)
  return passes.gcd(tune.workgroup * tune.items, largest_workgroup(device) * WORD_BITS)
end

local function defaults(job, given, device)
  local tune = dispatch.merge({ workgroup = largest_workgroup(device), items = ITEMS }, given)
  tune.offsets = job.n <= MOST_SUMMED_PARTS * part_size(tune, device) and "summed" or "scan"
  return tune
end

local function objection(job, tune, device)
  for _, workgroup in ipairs({ tune.workgroup, largest_workgroup(device) }) do
    if workgroup % WORD_BITS ~= 0 then
      return ("a workgroup must be a multiple of %d, the bits of a mask word"):format(WORD_BITS)
    end
  end
  if tune.items < 4 or tune.items > WORD_BITS or tune.items % 4 ~= 0 then
    return ("items must be a multiple of 4 up to %d"):format(WORD_BITS)
  end
  local iterations = job.n // part_size(tune, device) // (16 * largest_workgroup(device))
  if tune.offsets == "summed" and iterations > device.max_iterations // 2 then
    return "summing so many counts would pass the device's limit on loops; use offsets=scan"
  end
  return nil
end

local function expand_pass(job, tune, device)
  local workgroup, scanned = largest_workgroup(device), tune.offsets ~= "summed"
  local spans = dispatch.divide_up(job.n, workgroup * WORD_BITS)
  return {
    name = "expand",
    shader = "expand.wgsl",
    defines = { WORKGROUP = workgroup, PART = part_size(tune, device), SCANNED = scanned },
    groups = dispatch.fold(math.max(spans, 1), device), -- one writes the total of no features
    bind = { "n", "mask", scanned and "offsets" or "counts", "total", "survivors" },
    cost = { bytes = job.n // 8 + 4 * passes.survivors(job, job.n) },
  }
end

return {
  summary = "Mark survivors in a bit mask, then expand the bits in order, in WGSL",
  atomics = "none",
  ordered = true,
  tunables = {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = { ITEMS, 4, 16 },
    offsets = { "summed", "scan" },
  },
  defaults = defaults,
  plan = function(job, tune, device)
    local why = objection(job, tune, device)
    if why then
      return nil, why
    end
    local block, part = tune.workgroup * tune.items, part_size(tune, device)
    local marked = dispatch.round_up(math.max(job.n, 1), block)
    local parts = marked // part
    local plan, why_not = filter.add({
      scratch = { mask = marked // 8, counts = 4 * dispatch.round_up(parts, 4) },
      constants = { n = { job.n } },
      passes = {},
    }, job, {
      name = "mark",
      shader = "mark.wgsl",
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, PART = part },
      block = block,
      outputs = { "mask", "counts" },
      cost = function(count)
        return { bytes = count // 8 + 4 * (count // part) }
      end,
    }, device)
    if not plan then
      return nil, why_not
    end
    if tune.offsets ~= "summed" then
      plan.scratch.offsets = plan.scratch.counts
      local offsets = { name = "offsets", input = "counts", output = "offsets", count = parts }
      scan.add(plan, offsets, device)
    end
    table.insert(plan.passes, expand_pass(job, tune, device))
    return plan
  end,
}
