-- 1. reset  zero the counts
-- 2. count  read 8 bytes a feature, or 12 with its weight; one global atomic each
local density = use("density/plan")
local dispatch = use("dispatch")

return {
  summary = "One global atomic per feature",
  atomics = "global",
  dynamic = true,
  handles = { "weights" },
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    return density(job, {
      groups = dispatch.divide_up(job.n, tune.workgroup),
      defines = { WORKGROUP = tune.workgroup },
      atomics = job.n,
    }, device)
  end,
}
