-- The plan of a whole sort by digits of `bits`, which divides 32. common/sort.lua describes `spec`.
local dispatch = use("dispatch")
local key = use("radix/key")
local sort = use("radix/sort")

return function(spec, bits, tune, device)
  local sorter, why = sort.start(spec, spec.count, bits, tune, device)
  if not sorter then
    return nil, why
  end
  local digits, scratch = key.digits(spec, bits), sorter.plan.scratch
  local output = { keys_out = spec.sorted_keys, values_out = spec.sorted_values }
  local spare = { keys_out = "spare_keys", values_out = spec.sorted_values and "spare_values" }
  for _, name in pairs(digits > 1 and spare or {}) do
    scratch[name] = 4 * spec.n
  end
  local from = { keys = spec.keys, values = spec.values }
  for left = digits, 1, -1 do
    local to = left % 2 == 1 and output or spare
    local carries = from.values and "value" or to.values_out and "number" or "nothing"
    local digit = { shift = 32 - left * bits, carries = carries }
    sort.add_digit(sorter, dispatch.merge(from, to, digit))
    from = { keys = to.keys_out, values = to.values_out }
  end
  return sort.finish(sorter)
end
