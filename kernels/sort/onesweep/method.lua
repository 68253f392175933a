-- Onesweep: common/onesweep/plan.lua has its passes.
local key = use("radix/key")
local lookback = use("lookback")
local onesweep = use("onesweep/plan")
local with_widths = use("radix/widths")

return with_widths(onesweep.PREFERRED, {
  summary = "One count of all digits, then a scatter for each that looks back for its runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = { patience = lookback.PATIENCE },
  plan = function(job, tune, device)
    return onesweep.plan(key.spec(job), tune, device)
  end,
})
