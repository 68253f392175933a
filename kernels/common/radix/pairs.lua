-- The plan of a method for the `sort` problem. `bits` divides 32 into an even number of digits.
local dispatch = use("dispatch")
local sort = use("radix/sort")

return function(job, bits, tune, device)
  local sorter, why = sort.start(job, "count", bits, tune, device)
  if not sorter then
    return nil, why
  end
  local scratch = sorter.plan.scratch
  scratch.spare_keys, scratch.spare_values = 4 * job.n, 4 * job.n
  local from = { keys = "keys", values = "values" }
  for shift = 0, 31, bits do
    local side = shift // bits % 2 == 0 and "spare_" or "sorted_"
    local to = { keys_out = side .. "keys", values_out = side .. "values" }
    sort.add_digit(sorter, dispatch.merge(from, to, { shift = shift, carries = "value" }))
    from = { keys = to.keys_out, values = to.values_out }
  end
  return sort.finish(sorter)
end
