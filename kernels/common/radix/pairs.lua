-- A method for the `sort` problem, from sort.lua.
local dispatch = use("dispatch")
local sort = use("radix/sort")

-- `spec` has `summary`, `bits`, which divides 32 into an even number of digits, `ballots`,
-- `preferred` tunables and the `tunables` themselves.
return function(spec)
  local function plan(job, tune, device)
    local sorter, why = sort.start({ n = job.n, bits = spec.bits, ballots = spec.ballots }, tune, device)
    if not sorter then
      return nil, why
    end
    local scratch = sorter.plan.scratch
    scratch.spare_keys, scratch.spare_values = 4 * job.n, 4 * job.n
    local from = { keys = "keys", values = "values" }
    for shift = 0, job.n > 0 and 31 or -1, spec.bits do
      local side = shift // spec.bits % 2 == 0 and "spare_" or "sorted_"
      local to = { keys_out = side .. "keys", values_out = side .. "values" }
      sort.add_digit(sorter, dispatch.merge(from, to, { shift = shift, carries = "value" }))
      from = { keys = to.keys_out, values = to.values_out }
    end
    return sorter.plan
  end

  return {
    summary = spec.summary,
    atomics = "workgroup",
    ordered = true,
    tunables = spec.tunables,
    defaults = function(_, tune, device)
      return sort.defaults(spec.preferred, spec.bits, tune, device, spec.ballots)
    end,
    plan = plan,
  }
end
