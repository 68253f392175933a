-- 1. mark     read 20 bytes a feature; write a bit for each, and a count for each part of a block
-- 2. offsets  only where there are many parts: scan their counts
-- 3. expand   read a bit a feature, and write 4 bytes a survivor
--
-- No workgroup waits for another, and nothing is reset. The tunables are those of `mask`.
local dispatch = use("dispatch")
local filter = use("wgsl/filter")
local passes = use("select/passes")
local scan = use("wgsl/scan")

local WORD_BITS = 32
local WORKGROUP, ITEMS, EXPAND_WORKGROUP = 256, 4, 128
-- Staging takes a word of workgroup memory for each bit, and WebGPU allows 16 KiB.
local EXPAND_ITEMS = { staged = 16, direct = 32 }
-- Summing earlier counts over and over is quadratic, so it beats a scan only up to a point.
local MOST_SUMMED_PARTS = 4096

-- The features that share a count: both a marking block and an expanding span are whole parts.
local function part_size(tune)
  return passes.gcd(tune.workgroup * tune.items, tune.expand_workgroup * tune.expand_items)
end

local function defaults(job, given, device)
  local tune = dispatch.merge({
    workgroup = math.min(WORKGROUP, device.max_workgroup),
    items = ITEMS,
    expand_workgroup = math.min(EXPAND_WORKGROUP, device.max_workgroup),
    expand_items = EXPAND_ITEMS[given.writes] or EXPAND_ITEMS.staged,
  }, given)
  tune.offsets = job.n <= MOST_SUMMED_PARTS * part_size(tune) and "summed" or "scan"
  return tune
end

local function objection(job, tune, device)
  for _, workgroup in ipairs({ tune.workgroup, tune.expand_workgroup }) do
    if workgroup < WORD_BITS or workgroup % WORD_BITS ~= 0 then
      return ("a workgroup must be a multiple of %d, the bits of a mask word"):format(WORD_BITS)
    end
  end
  if tune.items < 4 or tune.items > WORD_BITS or tune.items % 4 ~= 0 then
    return ("items must be a multiple of 4 up to %d"):format(WORD_BITS)
  end
  if not dispatch.is_power_of_two(tune.expand_items) or tune.expand_items > WORD_BITS then
    return ("expand_items must be a power of two up to %d"):format(WORD_BITS)
  end
  local iterations = job.n // part_size(tune) // (16 * tune.expand_workgroup)
  if tune.offsets == "summed" and iterations > device.max_iterations // 2 then
    return "summing so many counts would pass the device's limit on loops; use offsets=scan"
  end
  return nil
end

local function expand_pass(job, tune, device)
  local scanned = tune.offsets ~= "summed"
  local spans = dispatch.divide_up(job.n, tune.expand_workgroup * tune.expand_items)
  return {
    name = "expand",
    shader = "expand.wgsl",
    entry = tune.writes,
    defines = {
      WORKGROUP = tune.expand_workgroup,
      ITEMS = tune.expand_items,
      PART = part_size(tune),
      SCANNED = scanned,
    },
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
    items = { ITEMS, 8, 16 },
    offsets = { "summed", "scan" },
    expand_workgroup = { EXPAND_WORKGROUP, 64, 256 },
    expand_items = { 16, 8, 32 },
    writes = { "staged", "direct" },
  },
  defaults = defaults,
  plan = function(job, tune, device)
    local why = objection(job, tune, device)
    if why then
      return nil, why
    end
    local block, part = tune.workgroup * tune.items, part_size(tune)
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
