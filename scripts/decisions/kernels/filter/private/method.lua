-- filter/private with a planted slowdown: it first filters a share of the input for nothing.
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local private = use("select/private")

local WASTED = use("wasted") -- the share, which check.py writes
local plan = private.plan(features)

return {
  summary = "As the shipped method, but slower",
  atomics = "workgroup",
  tunables = private.tunables(features),
  defaults = private.defaults,
  plan = function(job, tune, device)
    local planned, why = plan(job, tune, device)
    if not planned then
      return nil, why
    end
    local reset, select = table.unpack(planned.passes)
    local groups = math.ceil(WASTED * job.n / (tune.workgroup * tune.items))
    local waste = { reset, dispatch.merge(select, { groups = groups }) }
    return { passes = dispatch.append(waste, planned.passes) }
  end,
}
