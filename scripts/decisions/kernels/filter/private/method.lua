-- filter/private with a planted slowdown: its reset first does some arithmetic for nothing.
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local private = use("select/private")

local ROUNDS = use("rounds") -- which check.py writes
local plan = private.plan(features)

return {
  summary = "As the shipped method, but slower",
  atomics = "workgroup",
  dynamic = true,
  tunables = private.tunables(features),
  defaults = private.defaults(features),
  plan = function(job, tune, device)
    local planned, why = plan(job, tune, device)
    if planned then
      local slowly = { shader = "slow_reset.comp", push = { ROUNDS, 0 } }
      planned.passes[1] = dispatch.merge(planned.passes[1], slowly)
    end
    return planned, why
  end,
}
