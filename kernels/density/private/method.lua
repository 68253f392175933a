-- Each workgroup counts in shared memory, and touches each global counter once.
--
-- 1. reset  zero the counts
-- 2. count  read 8 bytes a feature, or 12 with its weight
local counters_for = use("bin/counters")
local density = use("density/plan")
local dispatch = use("dispatch")

return {
  summary = "Counts privatised per workgroup",
  atomics = "workgroup",
  dynamic = true,
  handles = { "weights" },
  tunables = { workgroup = dispatch.workgroups(256), items = { 16, 1, 2, 4, 8, 32 } },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local counters, why = counters_for(job, "counters", 4, device)
    if not counters then
      return nil, why
    end
    local block = tune.workgroup * tune.items
    local groups = dispatch.divide_up(job.n, block)
    return density(job, {
      groups = groups,
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, COUNTERS = counters },
      atomics = groups * math.min(block, job.tiles),
    }, device)
  end,
}
