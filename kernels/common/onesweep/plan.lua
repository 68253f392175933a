-- Adinets and Merrill's Onesweep, with a fallback that cannot hang: 68 bytes a pair in all.
--
-- 1. reset    zero where the digits start
-- 2. count    read 4 bytes a key, and count all of its digits
-- 3. scatter  for each digit: read 8 bytes a pair, look back for where the block's runs go, and
--             write 8
local clear = use("clear")
local dispatch = use("dispatch")
local key = use("radix/key")
local lookback = use("lookback")
local sort = use("radix/sort")

local onesweep = {}

onesweep.PREFERRED = { workgroup = 512, items = 8, residents = 2 }

local COUNT_GROUPS = 512 -- enough to fill a large GPU; each ends with an atomic for each counter

local function count_pass(sorter, keys, state_bytes)
  return {
    name = "count",
    shader = "onesweep/count.comp",
    defines = sorter.defines,
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.spans, sorter.device),
    bind = { sorter.block, "states", keys },
    push = sort.push(sorter, 0),
    cost = { bytes = 4 * sorter.n + state_bytes },
  }
end

local function scatter_pass(sorter, shift, from, to)
  local bind = { sorter.block, "states", { "odd", binding = 6 } }
  for binding, buffer in ipairs({ from[1], from[2] or from[1], to[1], to[2] }) do
    bind[#bind + 1] = { buffer, binding = 1 + binding }
  end
  return {
    name = "scatter",
    shader = "onesweep/scatter.comp",
    defines = dispatch.merge(sorter.defines, {
      ROWS = sorter.rows,
      READS_VALUES = from[2] ~= nil,
      WRITES_VALUES = to[2] ~= nil,
      READS_JOINED = to[2] ~= nil and not from.is_input,
      WRITES_JOINED = to[2] ~= nil and shift + sorter.defines.BITS < 32,
    }),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.blocks, sorter.device),
    bind = bind,
    push = sort.push(sorter, shift),
    cost = {
      bytes = 4 * (#from + #to) * sorter.n,
      scattered = math.min(sorter.radix * sorter.blocks, sorter.n),
    },
  }
end

-- The plan for a `spec` as common/sort.lua describes it, or nil and why not.
function onesweep.plan(spec, tune, device)
  local sorter, why = sort.start(spec, spec.count, tune.bits, tune, device)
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
  local digits = key.digits(spec, tune.bits)
  local scratch = {
    states = 4 * digits * sorter.radix * (sorter.blocks + 1),
    odd = 8 * 32 // tune.bits,
  }
  local output = { spec.sorted_keys, spec.sorted_values }
  local spare = { "spare_keys", spec.sorted_values and "spare_values" }
  for _, name in ipairs(digits > 1 and spare or {}) do
    scratch[name] = 4 * spec.n
  end
  local passes = {
    clear({ { "states", digits * sorter.radix } }, device),
    count_pass(sorter, spec.keys, scratch.states),
  }
  local from = { spec.keys, spec.values, is_input = true }
  for left = digits, 1, -1 do
    local to = left % 2 == 1 and output or spare
    passes[#passes + 1] = scatter_pass(sorter, 32 - left * tune.bits, from, to)
    from = to
  end
  sorter.plan = { scratch = scratch, passes = passes }
  return sort.finish(sorter)
end

return onesweep
