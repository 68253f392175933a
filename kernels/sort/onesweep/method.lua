-- Adinets and Merrill's Onesweep, with a fallback that cannot hang: 68 bytes a pair in all.
--
-- 1. reset    zero where the digits start
-- 2. count    read 4 bytes a key, and count all of its digits
-- 3. scatter  for each digit: read 8 bytes a pair, look back for where the block's runs go, and
--             write 8
local clear = use("clear")
local dispatch = use("dispatch")
local lookback = use("lookback")
local sort = use("radix/sort")
local with_widths = use("radix/widths")

local KEY_BITS = 32
local COUNT_GROUPS = 512 -- enough to fill a large GPU; each ends with an atomic for each counter
local OUTPUT, SPARE = { "sorted_keys", "sorted_values" }, { "lower", "upper" }

local function count_pass(sorter, state_bytes)
  return {
    name = "count",
    shader = "count.comp",
    defines = sorter.defines,
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.spans, sorter.device),
    bind = { "count", "states", "keys" },
    push = sort.push(sorter, 0),
    cost = { bytes = 4 * sorter.n + state_bytes },
  }
end

local function scatter_pass(sorter, shift, from, to)
  return {
    name = "scatter",
    shader = "scatter.comp",
    defines = dispatch.merge(sorter.defines, {
      ROWS = sorter.rows,
      READS_JOINED = shift > 0,
      WRITES_JOINED = shift + sorter.defines.BITS < KEY_BITS,
    }),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.blocks, sorter.device),
    bind = { "count", "states", from[1], from[2], to[1], to[2], "odd" },
    push = sort.push(sorter, shift),
    cost = {
      bytes = 16 * sorter.n,
      scattered = math.min(sorter.radix * sorter.blocks, sorter.n),
    },
  }
end

local function plan(job, tune, device)
  local sorter, why = sort.start(job, "count", tune.bits, tune, device)
  if not sorter then
    return nil, why
  end
  -- Counting a late block, and two tries of the look-back for each of an invocation's digits.
  local iterations = tune.items + 2 + 3 * dispatch.divide_up(sorter.radix, tune.workgroup)
  why = lookback.objection(sorter.blocks, iterations, tune, device)
  if why then
    return nil, why
  end
  sorter.spans = sort.spans(sorter.blocks, COUNT_GROUPS)
  sorter.defines.PATIENCE = tune.patience
  local digits = KEY_BITS // tune.bits
  local scratch = {
    states = 4 * digits * sorter.radix * (sorter.blocks + 1),
    lower = 4 * job.n,
    upper = 4 * job.n,
    odd = 8 * digits,
  }
  local passes = {
    clear({ { "states", digits * sorter.radix } }, device),
    count_pass(sorter, scratch.states),
  }
  local from = { "keys", "values" }
  for shift = 0, KEY_BITS - 1, tune.bits do
    local to = from == SPARE and OUTPUT or SPARE
    passes[#passes + 1] = scatter_pass(sorter, shift, from, to)
    from = to
  end
  sorter.plan = { scratch = scratch, passes = passes }
  return sort.finish(sorter)
end

return with_widths({ workgroup = 512, items = 8, residents = 2 }, {
  summary = "One count of all digits, then a scatter for each that looks back for its runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = { patience = lookback.PATIENCE },
  plan = plan,
})
