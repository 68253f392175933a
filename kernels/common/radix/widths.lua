-- The fields of a `sort` method whose digits have 8 bits, or 4 where their counters would not fit:
-- a large workgroup of narrow subgroups has many teams.
local dispatch = use("dispatch")
local key = use("radix/key")
local sort = use("radix/sort")

local WIDE, NARROW = 8, 4

-- `method.plan` finds the width in `tune.bits`.
return function(preferred, method)
  return dispatch.merge(method, {
    handles = key.HANDLES,
    tunables = dispatch.merge(
      sort.tunables(preferred),
      { bits = { WIDE, NARROW } },
      method.tunables or {}
    ),
    defaults = function(_, tune, device)
      local bits = tune.bits == NARROW and NARROW or WIDE
      local chosen = sort.defaults(preferred, bits, tune, device)
      return dispatch.merge(chosen, { bits = sort.fits(chosen, bits, device) and bits or NARROW })
    end,
    plan = function(job, tune, device)
      if tune.bits ~= WIDE and tune.bits ~= NARROW then
        return nil, ("bits must be %d or %d"):format(WIDE, NARROW)
      end
      return method.plan(job, tune, device)
    end,
  })
end
