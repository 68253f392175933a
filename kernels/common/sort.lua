-- A stable sort, as a step of another plan.
local bucket_shapes = use("buckets/shapes")
local dispatch = use("dispatch")
local key = use("radix/key")
local lists = use("lists/plan")
local lookback = use("lookback")
local onesweep = use("onesweep/plan")
local plan_buckets = use("buckets/plan")
local radix = use("radix/sort")
local sort_pairs = use("radix/pairs")

local sort = {}

local BITS = 8
local FEW_KEYS, MANY_KEYS = 64 << 10, 32 << 20
local FEW_DIGITS = 2

local function onesweep_plan(spec, device)
  local tune = radix.defaults(onesweep.PREFERRED, BITS, {}, device)
  tune.bits, tune.patience = BITS, lookback.PATIENCE[1]
  return onesweep.plan(spec, tune, device)
end

-- Two trips through memory beat three or more. Past MANY_KEYS, the runs are too short for that.
local function buckets_plan(spec, device)
  if spec.n <= FEW_KEYS or spec.n > MANY_KEYS or key.digits(spec, BITS) <= FEW_DIGITS then
    return nil, "the sample sort does not suit this job"
  end
  return plan_buckets(spec, bucket_shapes.defaults(spec.n, {}, device), device)
end

-- A browser may run on any GPU, so it gets a sort in which no workgroup waits for another.
local function fastest_plan(spec, device)
  if spec.cargo then
    return buckets_plan(spec, device)
  end
  local plan = spec.n <= FEW_KEYS and lists.plan(spec, lists.defaults(spec.n, {}, device), device)
    or buckets_plan(spec, device)
    or not device.browser and key.digits(spec, BITS) > 1 and onesweep_plan(spec, device)
  if plan then
    return plan
  end
  return sort_pairs(spec, BITS, radix.defaults(radix.FOR_PAIRS, BITS, {}, device), device)
end

-- Gives the scratch of `part` names of its own.
local function rename(part, prefix)
  local function renamed(range)
    if type(range) == "table" then
      return dispatch.merge(range, { renamed(range[1]) })
    end
    return part.scratch[range] and prefix .. range or range
  end
  for _, pass in ipairs(part.passes) do
    pass.name, pass.indirect = prefix .. pass.name, renamed(pass.indirect)
    for i, range in ipairs(pass.bind) do
      pass.bind[i] = renamed(range)
    end
  end
end

-- Adds passes and scratch to `plan` and returns it, or returns nil and why not. `spec` has:
--   name           for the passes and the scratch; "sort" by default
--   n              the most keys that there can be
--   count          a buffer of at least 32 bytes, with this frame's number of keys at `count_word`
--                  (0 to 7; 0 by default). An earlier pass may have written it
--   keys           a buffer; `key_type` and `key_bits` are the `sort` problem's axes
--   values         optional: a buffer. Without it, a key's value is its position in the input
--   sorted_keys    another buffer
--   sorted_values  optional: another buffer
--   cargo          optional, in place of `values` and `sorted_keys`: a buffer of numbers below
--                  2^18, which reach `sorted_cargo` at no cost. Only some jobs and devices take it
-- Calls under one name share their scratch.
function sort.add(plan, spec, device)
  local part, why = fastest_plan(spec, device)
  if not part then
    return nil, why
  end
  local prefix = (spec.name or "sort") .. " "
  rename(part, prefix)
  for name, bytes in pairs(part.scratch) do
    plan.scratch[prefix .. name] = math.max(bytes, plan.scratch[prefix .. name] or 0)
  end
  dispatch.append(plan.passes, part.passes)
  return plan
end

return sort
